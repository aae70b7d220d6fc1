//! The sends on x86-64, where only r10 and r11 are free.

use crate::dispatch::arch::{call_router, miss, return_long_double_zero, return_zero};
use crate::dispatch::{autorelease_mark, enumeration, lookup, tracing};
use crate::object::{ClassLayout, isa, tagged};
use std::arch::naked_asm;
use std::mem::offset_of;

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
            // One byte longer than it need be, or the padding of jumps would put a `nop` in the probe.
            concat!("{{disp8}} and r10, [", $receiver, "]"),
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
            autorelease_wrapper = sym autorelease_mark::mark_and_call,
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
pub unsafe extern "C-unwind" fn _objc_msgForward_stret() {
    naked_asm!(
        ".cfi_startproc",
        miss!(8),
        ".cfi_endproc",
        router = sym lookup::forward,
        call_router = sym call_router,
    )
}
