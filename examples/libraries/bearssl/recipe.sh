# shellcheck shell=bash disable=SC2154 # common.sh sets the variables.
# BearSSL's Makefile builds the constant-time AES-GCM and P-256. They are linked without its other
# ciphers: GCM calls AES through a pointer, and every AES in the link would have to be confined.

build_library() {
  local objects=(gcm aes_ct aes_ct_ctr aes_ct_enc ghash_ctmul32 ec_p256_m31 ec_secp256r1 ccopy)
  local cc=("${confined[@]}" -flto -fonsoc-policy="$2/annotations.policy")
  objects=("${objects[@]/#/$PWD/obj/}")
  mkdir -p obj
  make --silent -j"$jobs" -C "$1" BUILD="$PWD" CC="${cc[*]}" \
    CFLAGS="-fPIC -fno-semantic-interposition -include $2/annotations.h" "${objects[@]/%/.o}"
  "${cc[@]}" -shared "${link_flags[@]}" "${objects[@]/%/.o}" -o libbearssl.so
}

build_the_rest() {
  make --silent -j"$jobs" -C "$1" BUILD="$PWD" CC="${*:2}" CFLAGS='-O1 -fPIC' AR=llvm-ar-22 \
    lib "$PWD/obj/test_crypto.o"
}

# The shared library comes first, so the archive gives only what that lacks.
check_library() {
  local rest
  rest=$(cached bearssl build_the_rest "$1" "${stock[@]}")
  link_test test "$rest/obj/test_crypto.o" -lbearssl "$rest/libbearssl.a"
  "${emulator[@]}" ./test AES_ct GHASH_ctmul32 GCM EC_p256_m31
}
