# shellcheck shell=bash disable=SC2154 # common.sh sets the variables.
# PQClean's ML-KEM-768. Its Makefile writes beside the sources, so VPATH leads it to them.

build_library() {
  local scheme=$1/pqclean/crypto_kem/ml-kem-768/clean common=$1/pqclean/common
  local cc=("${confined[@]}" -flto -fonsoc-policy="$2/annotations.policy")
  make --silent -j"$jobs" -f "$scheme/Makefile" VPATH="$scheme:$common" CC="${cc[*]}" AR=llvm-ar-22 \
    CFLAGS="-std=c99 -fPIC -fno-semantic-interposition -I$common" all fips202.o
  "${cc[@]}" -shared "${link_flags[@]}" fips202.o \
    -Wl,--whole-archive libml-kem-768_clean.a -Wl,--no-whole-archive -o libmlkem.so
}

# The functional test, and NIST's known answers, whose hash is in the scheme's metadata.
check_library() {
  local tree=$1/pqclean scheme=$1/pqclean/crypto_kem/ml-kem-768 hash
  local flags=(-DPQCLEAN_NAMESPACE=PQCLEAN_MLKEM768_CLEAN -I"$scheme/clean" -I"$tree/common" -lmlkem)
  link_test functest "$tree"/{test/crypto_kem/functest,common/randombytes}.c "${flags[@]}"
  link_test nistkat "$tree"/{test/crypto_kem/nistkat,test/common/nistkatrng,common/aes}.c "${flags[@]}"
  "${emulator[@]}" ./functest
  hash=$("${emulator[@]}" ./nistkat | sha256sum | cut -d' ' -f1)
  grep -x "nistkat-sha256: $hash" "$scheme/META.yml"
}
