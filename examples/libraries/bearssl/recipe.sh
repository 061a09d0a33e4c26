# shellcheck shell=bash disable=SC2154 # common.sh sets the variables.
# BearSSL's Makefile builds the constant-time AES-GCM and P-256. GCM calls AES and GHASH through
# pointers in its context, so only aes_gcm.c, which makes that context, is exported.

build_library() {
  local objects=(gcm aes_ct aes_ct_ctr aes_ct_enc ghash_ctmul32 ec_p256_m31 ec_secp256r1 ccopy)
  local cc=("${confined[@]}" -flto -fonsoc-policy="$2/annotations.policy" -fPIC)
  objects=("${objects[@]/#/$PWD/obj/}")
  mkdir -p obj
  make --silent -j"$jobs" -C "$1" BUILD="$PWD" CC="${cc[*]}" CFLAGS= "${objects[@]/%/.o}"
  "${cc[@]}" -shared "${link_flags[@]}" -Wl,--version-script="$2/exports.map" -I"$1/inc" \
    "$2/aes_gcm.c" "${objects[@]/%/.o}" -o libbearssl.so
}

build_the_rest() {
  make --silent -j"$jobs" -C "$1" BUILD="$PWD" CC="${*:2}" CFLAGS='-O1 -fPIC' AR=llvm-ar-22 \
    lib "$PWD/obj/test_crypto.o"
}

# The shared library comes first, so the archive gives only what that lacks.
check_library() {
  local rest
  rest=$(cached bearssl build_the_rest "$1" "${stock[@]}")
  link_test test -O0 -w -DONSOC_ALLOW_UNPROTECTED -I"$1"/{inc,src,test} "$2/test.c" -lbearssl \
    "$rest/libbearssl.a"
  "${emulator[@]}" ./test
}
