//! A toy MAC, written with iterators.
#![no_std]

type Block = [u8; 16];

fn tag_of(key: &Block, message: &Block) -> Block {
    let mut tag = [0; 16];
    for ((out, k), m) in tag.iter_mut().zip(key).zip(message) {
        *out = k.wrapping_mul(5).wrapping_add(*m);
    }
    tag
}

// rustc's own inliner would leave no function for the policy to name.
#[inline(never)]
fn differs(a: &Block, b: &Block) -> bool {
    a.iter().zip(b).fold(0, |bits, (x, y)| bits | (x ^ y)) != 0
}

#[no_mangle]
pub extern "C" fn mac_compute(tag: &mut Block, key: &Block, message: &Block) {
    *tag = tag_of(key, message);
}

#[no_mangle]
pub extern "C" fn mac_check(tag: &Block, key: &Block, message: &Block) -> i32 {
    if differs(tag, &tag_of(key, message)) {
        -1
    } else {
        0
    }
}

#[inline(never)]
fn sum(bytes: &[u8], start: u8) -> u8 {
    bytes.iter().fold(start, |total, byte| total ^ byte)
}

#[no_mangle]
pub extern "C" fn mac_parity(message: &Block) -> u8 {
    sum(message, 0)
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    extern "C" {
        fn abort() -> !;
    }
    unsafe { abort() }
}
