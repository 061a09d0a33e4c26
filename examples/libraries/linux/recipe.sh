# shellcheck shell=bash disable=SC2154 # common.sh sets the variables.
# Linux's Curve25519, in user space. In a module, onsoc.mk would build it.

build_library() {
  local code=hacl64
  [[ $triple != arm-* ]] || code=fiat32
  "${confined[@]}" -fonsoc-policy="$2/annotations.policy" -I"$1/include" -I"$2/include" \
    -fno-strict-aliasing -fPIC -shared "${link_flags[@]}" \
    "$1"/lib/crypto/curve25519-{"$code",generic}.c -o liblinux.so
}

check_library() {
  link_test test -I"$1/include" -I"$2/include" "$2/main.c" "$1/lib/crypto/curve25519-selftest.c" -llinux
  "${emulator[@]}" ./test
}
