//! RustCrypto's ChaCha20 behind a C function, which annotations.policy annotates.
#![no_std]

use chacha20::cipher::inout::InOutBuf;
use chacha20::cipher::{KeyIvInit, StreamCipher};
use chacha20::ChaCha20;

/// Encrypts or decrypts `size` bytes, from block 0. Returns -1 if the key stream is too short.
///
/// # Safety
///
/// `out` and `input` have `size` bytes each, and are the same or do not overlap.
#[no_mangle]
pub unsafe extern "C" fn rustcrypto_chacha20_xor(
    out: *mut u8,
    input: *const u8,
    size: usize,
    key: &[u8; 32],
    nonce: &[u8; 12],
) -> i32 {
    let mut cipher = ChaCha20::new(key.into(), nonce.into());
    match cipher.try_apply_keystream_inout(InOutBuf::from_raw(input, out, size)) {
        Ok(()) => 0,
        Err(_) => -1,
    }
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    extern "C" {
        fn abort() -> !;
    }
    unsafe { abort() }
}
