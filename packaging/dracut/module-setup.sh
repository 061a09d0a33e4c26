#!/bin/bash
# Has systemd-cryptsetup's units open crypttab's `onsoc` entries through onsoc in the initramfs too.
# shellcheck source-path=SCRIPTDIR/../crypttab

# Runs a command in a subshell, to keep crypttab.sh's names out of dracut's.
onsoc_with_crypttab() (
  export ONSOC_CRYPTTAB=${dracutsysrootdir-}/etc/crypttab
  # shellcheck source=crypttab.sh
  . /usr/lib/onsoc/crypttab.sh
  "$@"
)

# A generic image has no crypttab, and so would not know which volumes ask for onsoc.
# shellcheck disable=SC2031 # It runs in that subshell.
onsoc_add_if_needed() {
  local table=${initdir:?}/etc/crypttab mounted
  if [[ -e $table ]] && cut -d' ' -f1 <(tr '\t' ' ' <"$table") | grep -qxF -- "$name"; then
    return
  fi
  mounted=$(findmnt --noheadings --nofsroot --output SOURCE --target /
    findmnt --noheadings --nofsroot --output SOURCE --target /usr)
  if option initramfs || option x-initrd.attach ||
    xargs lsblk --inverse --raw --noheadings --output NAME <<<"$mounted" 2>/dev/null |
    grep -qxF -- "$name"; then
    printf '%s %s %s %s\n' "$name" "$device" "$key" "$options" >>"$table"
  fi
}

check() {
  onsoc_with_crypttab uses_onsoc || return 255
}

depends() {
  echo crypt systemd
}

installkernel() {
  # shellcheck disable=SC2046 # It prints words.
  hostonly='' instmods $(onsoc_with_crypttab /usr/lib/onsoc/boot-modules)
  # Failing here would leave a new kernel with no initramfs at all.
  if modinfo -k "${kernel:?}" onsoc &>/dev/null; then
    hostonly='' instmods onsoc
  else
    echo "onsoc: WARNING: there is no onsoc.ko for Linux $kernel, which will ask before it opens" \
      "your disks unprotected. Install linux-headers-$kernel." >&2
  fi
}

install() {
  local lib=/usr/lib/onsoc
  # shellcheck disable=SC2046 # Both print words.
  inst_multiple dmsetup modprobe sed uname $lib/{ask,attach,attach-unit,crypttab.sh} \
    /usr/lib/systemd/system/systemd-cryptsetup@.service.d/onsoc.conf \
    $($lib/onsocctl-files $(onsoc_with_crypttab each_entry token_types))
  onsoc_with_crypttab each_entry onsoc_add_if_needed
}
