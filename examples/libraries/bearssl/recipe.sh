# shellcheck shell=bash disable=SC2034,SC2154 # The other scripts set and use the variables.
# BearSSL's GCM calls AES and GHASH through pointers in its context. Those calls can be confined only
# in a link that sees every context, so the product is a program: BearSSL's own test. The files that
# have no part in AES-GCM or P-256 are built once, by stock Clang.

product=testcrypto

build_the_rest() {
  make --silent -j"$jobs" -C "$1" BUILD="$PWD" CC="${*:2}" CFLAGS='-O1 -fPIC' AR=llvm-ar-22 \
    lib "$PWD/obj/test_crypto.o"
}

build_library() {
  local rest objects=(gcm aes_ct aes_ct_ctr aes_ct_enc ghash_ctmul32 ec_p256_m31 ccopy test_crypto)
  rest=$(cached bearssl build_the_rest "$1" "${stock[@]}")
  linker=("${confined[@]}" -flto -fonsoc-policy="$2/annotations.policy")
  objects=("${objects[@]/#/$PWD/obj/}")
  mkdir -p obj
  make --silent -j"$jobs" -C "$1" BUILD="$PWD" CC="${linker[*]}" \
    CFLAGS="-fPIC -include $2/annotations.h" "${objects[@]/%/.o}"
  link_test testcrypto "${objects[@]/%/.o}" "$rest/libbearssl.a"
}

check_library() {
  "${emulator[@]}" ./testcrypto AES_ct GHASH_ctmul32 GCM EC_p256_m31
}
