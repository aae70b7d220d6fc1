//! x86-64. Only r10 and r11 are free: rax counts a variadic call's vector arguments. A structure
//! return takes rdi, and moves the receiver and selector up by one register.

mod frames;

use crate::object::{Imp, Sel};
use std::arch::naked_asm;

pub(crate) use frames::{call_and_report, traced_call};
pub use frames::{call_router, just_return};

/// Hands the message to `{router}`. `$skipped` is the size of the arguments before the receiver.
macro_rules! miss {
    ($skipped:literal) => {
        concat!(
            concat!("8: mov r10d, ", $skipped, "\n"),
            "mov r11, [rip + {router}@GOTPCREL]\n",
            "jmp {call_router}@PLT\n",
        )
    };
}
pub(crate) use miss;

/// An implementation that goes straight to `$router`, for either kind of return. It tells them
/// apart by rsi: only a selector begins with a word that has bit 63 set and bit 0 clear.
macro_rules! route {
    ($router:path) => {
        ::std::arch::naked_asm!(
            ".cfi_startproc",
            "test sil, {tag_mask}",
            "jnz 2f",
            "test rsi, rsi",
            "jz 2f",
            "mov r10, [rsi]",
            "rol r10, 1",
            "and r10d, 3",
            "cmp r10d, 1",
            "jne 2f",
            $crate::dispatch::arch::miss!(0),
            "2:",
            $crate::dispatch::arch::miss!(8),
            ".cfi_endproc",
            tag_mask = const $crate::object::tagged::MARKER_MASK,
            router = sym $router,
            call_router = sym $crate::dispatch::arch::call_router,
        )
    };
}
pub(crate) use route;

/// The implementation of a message to nil.
pub fn nil_method(selector: Sel) -> Imp {
    let types = selector.types().map_or(&[][..], |types| types.to_bytes());
    match types.iter().find(|code| !b"rnNoORVA".contains(code)) {
        Some(b'D') => return_long_double_zero,
        _ => return_zero,
    }
}

/// rdi is either the nil receiver or a structure's address, and rax must be that in both cases.
#[unsafe(naked)]
pub unsafe extern "C-unwind" fn return_zero() {
    naked_asm!(
        ".cfi_startproc",
        "mov rax, rdi",
        "xor edx, edx",
        "xorps xmm0, xmm0",
        "xorps xmm1, xmm1",
        "ret",
        ".cfi_endproc",
    )
}

#[unsafe(naked)]
pub unsafe extern "C-unwind" fn return_long_double_zero() {
    naked_asm!(".cfi_startproc", "fldz", "jmp {}@PLT", ".cfi_endproc", sym return_zero)
}
