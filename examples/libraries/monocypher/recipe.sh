# shellcheck shell=bash disable=SC2154 # common.sh sets the variables.
# Monocypher is one file, so it needs neither a build system nor -flto.

build_library() {
  "${confined[@]}" -I"$1" -include "$2/annotations.h" -fPIC -fno-semantic-interposition -shared \
    "${link_flags[@]}" "$1/monocypher.c" -o libmonocypher.so
}

# Its makefile derives most of the vectors from libsodium.
generate_vectors() {
  cp -r "$1/src" "$1/tests" .
  chmod +x tests/gen/*.py
  make --silent -C tests/gen CC=clang-22 CFLAGS='-O1 -w'
}

check_library() {
  local upstream vectors objects
  upstream=$("$examples/fetch" monocypher-tests)/Monocypher
  vectors=$(cached monocypher-vectors generate_vectors "$upstream")
  objects=$(cached monocypher-tests "${stock[@]}" -c -I"$1" -I"$upstream/src/optional" \
    "$vectors"/tests/{test,utils}.c "$upstream/src/optional/monocypher-ed25519.c")
  link_test test "$objects"/*.o -lmonocypher
  "${emulator[@]}" ./test
}
