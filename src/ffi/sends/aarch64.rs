//! The sends on aarch64, where the `_stret` forms are the plain ones under another name.

use crate::dispatch::arch::{address, call_router, miss, return_zero, route};
use crate::dispatch::{autorelease_mark, enumeration, lookup, tracing};
use crate::object::{ClassLayout, isa, tagged};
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
            autorelease_wrapper = sym autorelease_mark::mark_and_call,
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
pub unsafe extern "C-unwind" fn _objc_msgForward_stret() {
    route!(lookup::forward)
}
