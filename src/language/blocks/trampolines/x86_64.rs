//! A trampoline's code on x86-64.

use super::INVOKE_OFFSET;
use std::ffi::c_void;

pub const SIZE: usize = 32;
/// The address of a result in memory comes first, and moves `self` and `_cmd` along by one.
pub const MEMORY_RETURN_ENTRY: usize = 16;

/// The code of a trampoline whose block is `distance` bytes past its start.
pub fn assemble(distance: usize) -> [u8; SIZE] {
    const LOAD_END: usize = 10;
    let relative = |entry: usize| ((distance - entry - LOAD_END) as u32).to_le_bytes();
    let ([a, b, c, d], [e, f, g, h]) = (relative(0), relative(MEMORY_RETURN_ENTRY));
    let invoke = INVOKE_OFFSET as u8;
    #[rustfmt::skip]
    let code = [
        0x48, 0x89, 0xfe,             // mov rsi, rdi
        0x48, 0x8b, 0x3d, a, b, c, d, // mov rdi, [rip + block]
        0xff, 0x67, invoke,           // jmp [rdi + invoke]
        0xcc, 0xcc, 0xcc,             // int3
        0x48, 0x89, 0xf2,             // mov rdx, rsi
        0x48, 0x8b, 0x35, e, f, g, h, // mov rsi, [rip + block]
        0xff, 0x66, invoke,           // jmp [rsi + invoke]
        0xcc, 0xcc, 0xcc,             // int3
    ];
    code
}

/// The instruction cache is coherent, so new code needs no announcement.
pub fn publish(_start: *mut c_void, _length: usize) {}
