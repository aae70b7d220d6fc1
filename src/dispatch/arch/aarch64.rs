//! aarch64. x9 to x17 are free, and a structure's address comes in x8.

use crate::object::{Imp, Sel};
use std::arch::naked_asm;

macro_rules! address {
    ($register:literal, $symbol:literal) => {
        concat!(
            concat!("adrp ", $register, ", :got:", $symbol, "\n"),
            concat!("ldr ", $register, ", [", $register, ", :got_lo12:", $symbol, "]\n"),
        )
    };
}
pub(crate) use address;

/// Hands the message to `{router}`. `$skipped` is the size of the arguments before the receiver.
macro_rules! miss {
    ($skipped:literal) => {
        concat!(
            concat!("8: mov x9, ", $skipped, "\n"),
            $crate::dispatch::arch::address!("x10", "{router}"),
            "b {call_router}\n",
        )
    };
}
pub(crate) use miss;

/// An implementation that goes straight to `$router`.
macro_rules! route {
    ($router:path) => {
        ::std::arch::naked_asm!(
            ".cfi_startproc",
            $crate::dispatch::arch::miss!(0),
            ".cfi_endproc",
            router = sym $router,
            call_router = sym $crate::dispatch::arch::call_router,
        )
    };
}
pub(crate) use route;

/// The implementation of a message to nil.
pub fn nil_method(_: Sel) -> Imp {
    return_zero
}

#[unsafe(naked)]
pub unsafe extern "C-unwind" fn return_zero() {
    naked_asm!(
        ".cfi_startproc",
        "mov x0, 0; mov x1, 0",
        "movi d0, 0; movi d1, 0; movi d2, 0; movi d3, 0",
        "ret",
        ".cfi_endproc",
    )
}

/// Calls the router in x10 on the message that starts x9 bytes into the arguments.
#[unsafe(naked)]
pub unsafe extern "C-unwind" fn call_router() {
    naked_asm!(
        ".cfi_startproc",
        "stp x29, x30, [sp, -224]!",
        ".cfi_def_cfa_offset 224",
        ".cfi_offset x29, -224",
        ".cfi_offset x30, -216",
        "mov x29, sp",
        "stp x0, x1, [sp, 16]; stp x2, x3, [sp, 32]; stp x4, x5, [sp, 48]; stp x6, x7, [sp, 64]",
        "str x8, [sp, 80]",
        "stp q0, q1, [sp, 96]; stp q2, q3, [sp, 128]; stp q4, q5, [sp, 160]; stp q6, q7, [sp, 192]",
        "add x0, sp, 16",
        "add x0, x0, x9",
        "mov w1, 0",
        "blr x10",
        "mov x17, x0",
        "ldp x0, x1, [sp, 16]; ldp x2, x3, [sp, 32]; ldp x4, x5, [sp, 48]; ldp x6, x7, [sp, 64]",
        "ldr x8, [sp, 80]",
        "ldp q0, q1, [sp, 96]; ldp q2, q3, [sp, 128]; ldp q4, q5, [sp, 160]; ldp q6, q7, [sp, 192]",
        "ldp x29, x30, [sp], 224",
        ".cfi_def_cfa_offset 0",
        ".cfi_restore x29",
        ".cfi_restore x30",
        "br x17",
        ".cfi_endproc",
    )
}

/// The code calls what the router `$enter` gives, on a copy of `$copied` bytes of stack arguments,
/// and then shows the router `$leave` the message and the result.
macro_rules! traced_call {
    ($enter:path, $leave:path, $copied:expr) => {
        fn traced_call(_returns_structure: bool) -> $crate::object::Imp {
            call_and_report
        }

        #[unsafe(naked)]
        unsafe extern "C-unwind" fn call_and_report() {
            ::std::arch::naked_asm!(
                ".cfi_startproc",
                "stp x29, x30, [sp, -32]!",
                "mov x29, sp",
                ".cfi_def_cfa x29, 32",
                ".cfi_offset x29, -32",
                ".cfi_offset x30, -24",
                "stp x0, x1, [sp, 16]",
                "add x9, x29, 32 + {copied}",
                "add x10, x29, 32",
                "2: ldp x11, x12, [x9, -16]!",
                "stp x11, x12, [sp, -16]!",
                "cmp x9, x10",
                "b.ne 2b",
                "mov x9, 0",
                $crate::dispatch::arch::address!("x10", "{enter}"),
                "bl {call_router}",
                // The results go round the second router as if they were arguments.
                "ldp x2, x3, [x29, 16]",
                "mov x4, x0",
                "mov x9, 16",
                $crate::dispatch::arch::address!("x10", "{leave}"),
                "bl {call_router}",
                "mov sp, x29",
                "ldp x29, x30, [sp], 32",
                ".cfi_def_cfa sp, 0",
                ".cfi_restore x29",
                ".cfi_restore x30",
                "ret",
                ".cfi_endproc",
                copied = const $copied,
                enter = sym $enter,
                leave = sym $leave,
                call_router = sym $crate::dispatch::arch::call_router,
            )
        }
    };
}
pub(crate) use traced_call;

/// Returns with every register as it was.
#[unsafe(naked)]
pub unsafe extern "C-unwind" fn just_return() {
    naked_asm!(".cfi_startproc", "ret", ".cfi_endproc")
}
