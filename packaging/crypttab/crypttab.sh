# shellcheck shell=dash disable=SC2034 # Its callers read the variables.
# Reads crypttab(5) as far as Debian's and systemd's dialects agree. An entry is the variables
# name, device, key and options.

crypttab=${ONSOC_CRYPTTAB:-/etc/crypttab}
carriage_return=$(printf '\r')
byte_order_mark=$(printf '\357\273\277')

# option NAME: whether the entry has that option. Its value, or nothing, is left in `value`.
option() {
  local rest
  rest=,${options%%[[:blank:]]#*},
  while :; do
    case $rest in
      *[[:space:]]*) rest=${rest%%[[:space:]]*},${rest#*[[:space:]]} ;;
      *) break ;;
    esac
  done
  value=
  case $rest in
    *,"$1"=*) rest=${rest##*,"$1"=} && value=${rest%%,*} ;;
    *,"$1",*) ;;
    *) return 1 ;;
  esac
}

lacks_key_file() {
  [ "$key" = none ] || [ "$key" = - ]
}

# find_entry COMMAND...: reads the entries with the option `onsoc` until the command succeeds.
find_entry() {
  [ -r "$crypttab" ] || return 1
  while read -r name device key options <&8 || [ -n "$name" ]; do
    name=${name#"$byte_order_mark"} options=${options%"$carriage_return"}
    if [ "${name#\#}" = "$name" ] && option onsoc && "$@" 8<&-; then
      return 0
    fi
  done 8<"$crypttab"
  return 1
}

each_entry() {
  find_entry run_and_go_on "$@" || :
}

run_and_go_on() {
  "$@" || :
  return 1
}

uses_onsoc() {
  find_entry true
}

# The volume whose passphrase is to wake the machine: the first with no key file, or else the first.
waking_volume() (
  if find_entry lacks_key_file || find_entry true; then
    printf '%s\n' "$name"
  fi
)

# The LUKS2 token types that the entry names.
token_types() {
  ! option tpm2-device || echo systemd-tpm2
  ! { option fido2-device || option fido2-cid; } || echo systemd-fido2
  ! option pkcs11-uri || echo systemd-pkcs11
}

is_open() {
  dmsetup info -- "$1" >/dev/null 2>&1
}
