//! x86-64. Only r10 and r11 are free: rax counts a variadic call's vector arguments. A structure
//! return takes rdi, and moves the receiver and selector up by one register.

mod frames;

use crate::dispatch::{autorelease, enumeration, forwarding, lookup, tracing};
use crate::object::{ClassLayout, Imp, Sel, isa, tagged};
use frames::call_router;
use std::arch::naked_asm;
use std::mem::offset_of;

pub use frames::{just_return, traced_call};

/// Looks `$selector` up in the class in r10. A hit falls through with its bucket in r11, and a
/// miss goes to label 8. `keep_probing!` must follow later.
macro_rules! probe {
    ($selector:literal) => {
        concat!(
            "mov r11, [r10 + {mask}]\n",
            concat!("and r11, [", $selector, "]\n"),
            "add r11, [r10 + {table}]\n",
            "jz 8f\n",
            concat!("mov r10, [", $selector, "]\n"),
            "cmp r10, [r11]\n",
            "jne 3f\n",
        )
    };
}

/// The rest of `probe!`. A hit falls through.
macro_rules! keep_probing {
    () => {
        "3: cmp qword ptr [r11], 0
         je 8f
         add r11, 16
         cmp r10, [r11]
         jne 3b\n"
    };
}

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

macro_rules! send {
    ($receiver:literal, $low:literal, $selector:literal, $skipped:literal, $nil:path) => {
        naked_asm!(
            ".p2align 6",
            ".cfi_startproc",
            concat!("test ", $low, ", {tag_mask}"),
            "jnz 4f",
            concat!("test ", $receiver, ", ", $receiver),
            "jz 7f",
            "movabs r10, {class_mask}",
            concat!("and r10, [", $receiver, "]"),
            probe!($selector),
            "jmp [r11 + 8]",
            keep_probing!(),
            "jmp [r11 + 8]",
            "7: jmp {nil}@PLT",
            // A tagged pointer. It has its own probe, to save it a jump, all in one cache line.
            ".p2align 6",
            concat!("4: mov r11, ", $receiver),
            "and r11d, {slot_mask}",
            "mov r10, [rip + {classes}@GOTPCREL]",
            "mov r10, [r10 + 8 * r11]",
            "cmp r11d, {extended_slot}",
            "je 6f",
            "5: test r10, r10",
            "jz 8f",
            probe!($selector),
            "jmp [r11 + 8]",
            keep_probing!(),
            "jmp [r11 + 8]",
            "6: mov r11, [rip + {extended_marker}@GOTPCREL]",
            "cmp r10, [r11]",
            "jne 5b",
            concat!("mov r11, ", $receiver),
            "shr r11d, {extended_shift}",
            "and r11d, {extended_mask}",
            "mov r10, [rip + {extended_classes}@GOTPCREL]",
            "mov r10, [r10 + 8 * r11]",
            "jmp 5b",
            miss!($skipped),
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
            nil = sym $nil,
            router = sym tracing::route,
            call_router = sym call_router,
        )
    };
}

macro_rules! send_super {
    ($target:literal, $selector:literal, $skipped:literal) => {
        naked_asm!(
            ".cfi_startproc",
            concat!("cmp qword ptr [", $target, "], 0"),
            "je 8f",
            concat!("mov r10, [", $target, " + {class}]"),
            "test r10, r10",
            "jz 8f",
            probe!($selector),
            "2: mov r11, [r11 + 8]",
            "cmp r11, [rip + {autorelease_wrapper}@GOTPCREL]",
            "je 8f",
            "cmp r11, [rip + {enumeration_wrapper}@GOTPCREL]",
            "je 8f",
            concat!("mov ", $target, ", [", $target, "]"),
            "jmp r11",
            keep_probing!(),
            "jmp 2b",
            miss!($skipped),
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
    ($receiver:literal, $method:literal) => {
        naked_asm!(
            ".cfi_startproc",
            concat!("test ", $receiver, ", ", $receiver),
            "jz {nil}@PLT",
            concat!("mov r11, [", $method, "]"),
            concat!("mov ", $method, ", [", $method, " + 8]"),
            "jmp r11",
            ".cfi_endproc",
            nil = sym return_zero,
        )
    };
}

/// An implementation that goes straight to `$router`, for either kind of return. It tells them
/// apart by rsi: only a selector begins with a word that has bit 63 set and bit 0 clear.
macro_rules! route_either {
    ($router:path) => {
        naked_asm!(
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
            miss!(0),
            "2:",
            miss!(8),
            ".cfi_endproc",
            tag_mask = const tagged::MARKER_MASK,
            router = sym $router,
            call_router = sym call_router,
        )
    };
}

#[unsafe(naked)]
#[unsafe(no_mangle)]
unsafe extern "C-unwind" fn objc_msgSend() {
    send!("rdi", "dil", "rsi", 0, return_zero)
}

#[unsafe(naked)]
#[unsafe(no_mangle)]
unsafe extern "C-unwind" fn objc_msgSend_fpret() {
    send!("rdi", "dil", "rsi", 0, return_long_double_zero)
}

#[unsafe(naked)]
#[unsafe(no_mangle)]
unsafe extern "C-unwind" fn objc_msgSend_stret() {
    send!("rsi", "sil", "rdx", 8, return_zero)
}

#[unsafe(naked)]
#[unsafe(no_mangle)]
unsafe extern "C-unwind" fn objc_msgSendSuper() {
    send_super!("rdi", "rsi", 0)
}

#[unsafe(naked)]
#[unsafe(no_mangle)]
unsafe extern "C-unwind" fn objc_msgSendSuper_stret() {
    send_super!("rsi", "rdx", 8)
}

#[unsafe(naked)]
#[unsafe(no_mangle)]
unsafe extern "C-unwind" fn method_invoke() {
    invoke!("rdi", "rsi")
}

#[unsafe(naked)]
#[unsafe(no_mangle)]
unsafe extern "C-unwind" fn method_invoke_stret() {
    invoke!("rsi", "rdx")
}

#[unsafe(naked)]
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn _objc_msgForward() {
    route_either!(lookup::forward)
}

#[unsafe(naked)]
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn _objc_msgForward_stret() {
    naked_asm!(
        ".cfi_startproc",
        miss!(8),
        ".cfi_endproc",
        router = sym lookup::forward,
        call_router = sym call_router,
    )
}

/// The implementation of a message that nothing would take.
#[unsafe(naked)]
pub unsafe extern "C-unwind" fn unrecognized() {
    route_either!(forwarding::refuse)
}

/// The implementation of a message that goes to a handler from `objc_setForwardHandler`.
#[unsafe(naked)]
pub unsafe extern "C-unwind" fn call_handler() {
    route_either!(forwarding::choose_handler)
}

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
unsafe extern "C-unwind" fn return_zero() {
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
unsafe extern "C-unwind" fn return_long_double_zero() {
    naked_asm!(".cfi_startproc", "fldz", "jmp {}@PLT", ".cfi_endproc", sym return_zero)
}
