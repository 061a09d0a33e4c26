# shellcheck shell=bash disable=SC2154 # common.sh sets the variables.
# RustCrypto's chacha20 crate. rustc writes bitcode, and onsoc-cc makes the code.

build_library() {
  local target=${triple/-/-unknown-}
  cp "$2"/{Cargo.toml,lib.rs} .
  # No optimiser runs before onsoc's. The portable back end needs no choice at run time.
  RUSTFLAGS="${RUSTFLAGS:-} -Cno-prepopulate-passes --cfg chacha20_force_soft" \
    "${CARGO:-cargo}" rustc --quiet --release --offline --jobs "$jobs" --target "${target/#arm-/armv7-}" \
    --config 'source.crates-io.replace-with="fetched"' \
    --config "source.fetched.directory='$1/vendor'" -- --emit=llvm-bc=rustcrypto.bc
  "${confined[@]}" -fonsoc-policy="$2/annotations.policy" -fonsoc-require=rustcrypto_chacha20_xor \
    -Wno-override-module -fPIC -c rustcrypto.bc
  "${stock[@]}" -shared "${link_flags[@]}" -Wl,-z,defs rustcrypto.o -o librustcrypto.so
}

# The crate's own tests call its generic Rust interface, and so would compile a copy of their own.
check_library() {
  link_test check "$2/check.c" -lrustcrypto
  "${emulator[@]}" ./check
}
