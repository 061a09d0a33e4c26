# shellcheck shell=bash disable=SC2034 # The recipes use the variables.
# What the recipes share.

examples=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
cache=${XDG_CACHE_HOME:-$HOME/.cache}/onsoc/libraries
jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}
# A call through a lazily bound PLT entry would let the dynamic loader save the registers.
link_flags=(-fuse-ld=lld '-Wl,-z,now')

# choose_compilers FLAG...
# Sets `confined` and `stock` to commands that compile for the flags' target, `triple` to its GNU
# name, `emulator` to what runs its programs, and `waivers` to what the verifier must allow.
choose_compilers() {
  local flag
  confined=(onsoc-cc -O2 "$@") stock=(clang-22 -O2) waivers=() emulator=()
  for flag; do
    [[ $flag == -fonsoc-* ]] || stock+=("$flag")
    [[ $flag != -fonsoc-overflow=wiped ]] || waivers=(--allow=wiped-store)
  done
  case $("${stock[@]}" -dumpmachine) in
    x86_64-*) triple=x86_64-linux-gnu ;;
    aarch64-*) triple=aarch64-linux-gnu ;;
    arm* | thumb*) triple=arm-linux-gnueabihf ;;
    *)
      echo "build: the target must be x86-64, AArch64 or ARMv7" >&2
      exit 2
      ;;
  esac
  [[ $triple == "$(uname -m)"* ]] || emulator=("qemu-${triple%%-*}" -L "/usr/$triple")
}

# cached NAME COMMAND...
# Prints a folder outside the checkout in which COMMAND has run, once for each text of the command.
cached() (
  local folder
  folder=$cache/stock/$1-$({ echo "${@:2}"; declare -f "$2" || true; } | sha256sum | cut -c-12)
  mkdir -p "$cache/stock"
  exec 9>"$folder.lock"
  flock 9
  if [[ ! -e $folder/complete ]]; then
    rm -rf "$folder"
    mkdir "$folder"
    cd "$folder" || exit
    set -e
    "${@:2}" >&2
    touch complete
  fi
  echo "$folder"
)

# link_test PROGRAM INPUT...
# Builds a test with stock Clang, and with an array in place of SRAM.
link_test() {
  local prefix
  prefix=$(dirname "$(readlink -f "$(command -v onsoc-cc)")")/..
  "${stock[@]}" "${link_flags[@]}" -o "$@" -I"$prefix/lib/onsoc/include" "$examples/no_sram.c" \
    -L. -Wl,-rpath,"$PWD" -L"$prefix/lib/$triple" -L"$prefix/lib" -lonsoc_onchip
}
