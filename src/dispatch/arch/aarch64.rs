//! aarch64. x9 to x17 are free. A structure's address comes in x8, so the `_stret` forms are the
//! plain ones under another name.

use crate::dispatch::{autorelease, enumeration, forwarding, lookup, tracing};
use crate::object::{ClassLayout, Imp, Sel, isa, tagged};
use std::arch::naked_asm;
use std::mem::offset_of;

/// Looks the selector up in the class in x16. A hit falls through with the implementation in x17,
/// and a miss goes to label 8. `keep_probing!` must follow later.
///
/// The two acquiring loads are those of `Cache::get`. Its others are ordered by their addresses.
macro_rules! probe {
    () => {
        "ldr x9, [x1]
         add x10, x16, {mask}
         ldar x10, [x10]
         ldr x11, [x16, {table}]
         cbz x11, 8f
         and x10, x10, x9
         add x11, x11, x10
         2: ldar x10, [x11]
         cmp x10, x9
         b.ne 3f
         ldr x17, [x11, 8]\n"
    };
}

macro_rules! keep_probing {
    () => {
        "3: add x11, x11, 16
         cbnz x10, 2b
         b 8f\n"
    };
}

macro_rules! address {
    ($register:literal, $symbol:literal) => {
        concat!(
            concat!("adrp ", $register, ", :got:", $symbol, "\n"),
            concat!("ldr ", $register, ", [", $register, ", :got_lo12:", $symbol, "]\n"),
        )
    };
}

/// Hands the message to `{router}`. `$skipped` is the size of the arguments before the receiver.
macro_rules! miss {
    ($skipped:literal) => {
        concat!("8: mov x9, ", $skipped, "\n", address!("x10", "{router}"), "b {call_router}\n")
    };
}

macro_rules! send {
    () => {
        naked_asm!(
            ".p2align 6",
            ".cfi_startproc",
            "tst x0, {tag_mask}",
            "b.ne 4f",
            "cbz x0, 7f",
            "ldr x16, [x0]",
            "and x16, x16, {class_mask}",
            "1:",
            probe!(),
            "br x17",
            keep_probing!(),
            "7: b {nil}",
            // A tagged pointer.
            "4: and x9, x0, {slot_mask}",
            address!("x10", "{classes}"),
            "ldr x16, [x10, x9, lsl 3]",
            "cmp x9, {extended_slot}",
            "b.ne 5f",
            address!("x10", "{extended_marker}"),
            "ldr x10, [x10]",
            "cmp x16, x10",
            "b.ne 5f",
            "lsr x9, x0, {extended_shift}",
            "and x9, x9, {extended_mask}",
            address!("x10", "{extended_classes}"),
            "ldr x16, [x10, x9, lsl 3]",
            "5: cbnz x16, 1b",
            miss!(0),
            ".cfi_endproc",
            tag_mask = const tagged::MARKER_MASK,
            class_mask = const isa::CLASS_MASK,
            mask = const offset_of!(ClassLayout, cache_mask),
            table = const offset_of!(ClassLayout, cache),
            slot_mask = const tagged::SLOT_MASK,
            extended_slot = const tagged::EXTENDED_SLOT,
            extended_shift = const tagged::EXTENDED_SHIFT,
            extended_mask = const tagged::EXTENDED_MASK,
            classes = sym tagged::objc_debug_taggedpointer_classes,
            extended_classes = sym tagged::objc_debug_taggedpointer_ext_classes,
            extended_marker = sym tagged::EXTENDED_MARKER,
            nil = sym return_zero,
            router = sym tracing::route,
            call_router = sym call_router,
        )
    };
}

macro_rules! send_super {
    () => {
        naked_asm!(
            ".cfi_startproc",
            "ldr x12, [x0]",
            "ldr x16, [x0, {class}]",
            "cbz x12, 8f",
            "cbz x16, 8f",
            probe!(),
            address!("x10", "{autorelease_wrapper}"),
            "cmp x17, x10",
            "b.eq 8f",
            address!("x10", "{enumeration_wrapper}"),
            "cmp x17, x10",
            "b.eq 8f",
            "mov x0, x12",
            "br x17",
            keep_probing!(),
            miss!(0),
            ".cfi_endproc",
            class = const offset_of!(lookup::Super, class),
            mask = const offset_of!(ClassLayout, cache_mask),
            table = const offset_of!(ClassLayout, cache),
            autorelease_wrapper = sym autorelease::mark_and_call,
            enumeration_wrapper = sym enumeration::call_and_hide_isa,
            router = sym lookup::route_super,
            call_router = sym call_router,
        )
    };
}

macro_rules! invoke {
    () => {
        naked_asm!(
            ".cfi_startproc",
            "cbz x0, 2f",
            "ldar x17, [x1]",
            "ldr x1, [x1, 8]",
            "br x17",
            "2: b {nil}",
            ".cfi_endproc",
            nil = sym return_zero,
        )
    };
}

/// An implementation that goes straight to `$router`.
macro_rules! route {
    ($router:path) => {
        naked_asm!(
            ".cfi_startproc",
            miss!(0),
            ".cfi_endproc",
            router = sym $router,
            call_router = sym call_router,
        )
    };
}

#[unsafe(naked)]
#[unsafe(no_mangle)]
unsafe extern "C-unwind" fn objc_msgSend() {
    send!()
}

#[unsafe(naked)]
#[unsafe(no_mangle)]
unsafe extern "C-unwind" fn objc_msgSend_fpret() {
    send!()
}

#[unsafe(naked)]
#[unsafe(no_mangle)]
unsafe extern "C-unwind" fn objc_msgSend_stret() {
    send!()
}

#[unsafe(naked)]
#[unsafe(no_mangle)]
unsafe extern "C-unwind" fn objc_msgSendSuper() {
    send_super!()
}

#[unsafe(naked)]
#[unsafe(no_mangle)]
unsafe extern "C-unwind" fn objc_msgSendSuper_stret() {
    send_super!()
}

#[unsafe(naked)]
#[unsafe(no_mangle)]
unsafe extern "C-unwind" fn method_invoke() {
    invoke!()
}

#[unsafe(naked)]
#[unsafe(no_mangle)]
unsafe extern "C-unwind" fn method_invoke_stret() {
    invoke!()
}

#[unsafe(naked)]
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn _objc_msgForward() {
    route!(lookup::forward)
}

#[unsafe(naked)]
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn _objc_msgForward_stret() {
    route!(lookup::forward)
}

/// The implementation of a message that nothing would take.
#[unsafe(naked)]
pub unsafe extern "C-unwind" fn unrecognized() {
    route!(forwarding::refuse)
}

/// The implementation of a message that goes to a handler from `objc_setForwardHandler`.
#[unsafe(naked)]
pub unsafe extern "C-unwind" fn call_handler() {
    route!(forwarding::choose_handler)
}

/// The implementation of a message to nil.
pub fn nil_method(_: Sel) -> Imp {
    return_zero
}

#[unsafe(naked)]
unsafe extern "C-unwind" fn return_zero() {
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
unsafe extern "C-unwind" fn call_router() {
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

/// The implementation that calls a traced method and then its hook.
pub fn traced_call(_returns_structure: bool) -> Imp {
    call_and_report
}

#[unsafe(naked)]
unsafe extern "C-unwind" fn call_and_report() {
    naked_asm!(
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
        address!("x10", "{enter}"),
        "bl {call_router}",
        // The results go round the second router as if they were arguments.
        "ldp x2, x3, [x29, 16]",
        "mov x4, x0",
        "mov x9, 16",
        address!("x10", "{leave}"),
        "bl {call_router}",
        "mov sp, x29",
        "ldp x29, x30, [sp], 32",
        ".cfi_def_cfa sp, 0",
        ".cfi_restore x29",
        ".cfi_restore x30",
        "ret",
        ".cfi_endproc",
        copied = const tracing::STACK_BYTES_PASSED_ON,
        enter = sym tracing::take_pending,
        leave = sym tracing::report_return,
        call_router = sym call_router,
    )
}

/// Returns with every register as it was.
#[unsafe(naked)]
pub unsafe extern "C-unwind" fn just_return() {
    naked_asm!(".cfi_startproc", "ret", ".cfi_endproc")
}
