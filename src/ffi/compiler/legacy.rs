//! What code for the gnustep-1.x ABI imports. If any were missing, the dynamic linker would reject
//! such a program before `__objc_exec_class` could say what is wrong with it.

use crate::dispatch::lookup::{self, Super};
use crate::dispatch::slots::{self, LegacySlot};
use crate::ffi::runtime::class_table::class_named;
use crate::ffi::types::*;
use crate::language::loader::foreign;
use crate::object::Sel;
use std::ffi::c_char;

/// GCC's name for `objc_getClass`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn objc_get_class(name: *const c_char) -> Class {
    // SAFETY: the program passes null or a string.
    unsafe { class_named(name) }
}

/// Another of GCC's names for `objc_getClass`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn objc_lookup_class(name: *const c_char) -> Class {
    // SAFETY: the program passes null or a string.
    unsafe { class_named(name) }
}

/// GCC's name for `objc_getMetaClass`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn objc_get_meta_class(name: *const c_char) -> Class {
    // SAFETY: the program passes null or a string.
    unsafe { class_named(name) }.map(|class| class.metaclass())
}

/// `objc_msg_lookup_super`, with the answer in a slot.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn objc_slot_lookup_super(
    target: &Super,
    selector: Sel,
) -> *mut LegacySlot {
    slots::lasting(selector, lookup::for_super(target, selector))
}

/// The old ABIs' personality routine. Only code that has no module to register can get this far.
#[unsafe(no_mangle)]
pub extern "C" fn __gnu_objc_personality_v0() -> ! {
    foreign::stop("a function on the stack", "GCC's or the gnustep-1.x")
}
