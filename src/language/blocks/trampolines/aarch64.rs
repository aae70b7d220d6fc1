//! A trampoline's code on aarch64.

use super::INVOKE_OFFSET;
use std::ffi::c_void;

pub const SIZE: usize = 16;
/// The address of a result in memory has a register of its own, so the same code serves.
pub const MEMORY_RETURN_ENTRY: usize = 0;

/// The code of a trampoline whose block is `distance` bytes past its start. The load reaches 1 MiB,
/// and the largest pages have 64 KiB.
pub fn assemble(distance: usize) -> [u32; SIZE / 4] {
    let instructions_to_block = (distance / 4 - 1) as u32;
    let words_to_invoke = (INVOKE_OFFSET / 8) as u32;
    [
        0xaa00_03e1,                              // mov x1, x0
        0x5800_0000 | instructions_to_block << 5, // ldr x0, block
        0xf940_0010 | words_to_invoke << 10,      // ldr x16, [x0, invoke]
        0xd61f_0200,                              // br x16
    ]
}

/// Makes new code visible to instruction fetches.
pub fn publish(start: *mut c_void, length: usize) {
    unsafe extern "C" {
        fn __clear_cache(start: *mut c_void, end: *mut c_void);
    }
    // SAFETY: it only maintains caches, over a range that the caller has just written.
    unsafe { __clear_cache(start, start.wrapping_byte_add(length)) }
}
