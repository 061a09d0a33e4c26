# shellcheck shell=bash disable=SC2154 # common.sh sets the variables.
# Autotools and libtool. configure is slow, so it runs once for each target, with stock Clang.

build_library() {
  # libtool drops flags that it does not know from a link, unless they are part of CC.
  local cc="${confined[*]} -flto ${link_flags[*]} -Wno-unused-command-line-argument"
  local configured
  configured=$("$2/configured" "${stock[@]:2}")
  cp -a "$configured/." .
  sed -i "s|^CC=.*|CC=\"$cc\"|" libtool
  make --silent -j"$jobs" -C src/libsodium CC="$cc" AM_CPPFLAGS= LIBTOOLFLAGS=--silent \
    DEFAULT_INCLUDES="-include $2/annotations.h"
  cp -P src/libsodium/.libs/libsodium.so* .
}

# The tests that reach a confined function. Each compares its output with its .exp file.
check_library() {
  local name objects tests=(
    aead_chacha20poly1305 aead_chacha20poly13052 auth auth2 auth3 auth6 box_easy box_easy2
    onetimeauth7 secretbox_easy secretbox_easy2 sign verify1)
  local configured
  configured=$("$2/configured" "${stock[@]:2}")
  local sources=("${tests[@]/#/$1/test/default/}")
  objects=$(cached libsodium-tests "${stock[@]}" -c -w -DTEST_SRCDIR="\"$1/test/default\"" \
    -I"$1"/{test/quirks,src/libsodium/include{,/sodium}} -I"$configured"/src/libsodium/include{,/sodium} \
    "${sources[@]/%/.c}")
  for name in "${tests[@]}"; do
    link_test "$name" "$objects/$name.o" -lsodium
    "${emulator[@]}" "./$name"
    echo "PASS: $name"
  done
}
