//! What is known about instance variables.

use crate::class::ivar_layout::{self, Kind};
use crate::class::{hierarchy, ivars};
use crate::ffi::types::*;
use crate::ffi::{out, text};
use crate::object::Name;
use std::ffi::{c_char, c_uint};
use std::ptr::null;

/// Adds an ivar between objc_allocateClassPair() and objc_registerClassPair(). NO at any other
/// time, if the class has an ivar of that name, or if an instance would reach 2 GiB.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn class_addIvar(
    cls: Class,
    name: *const c_char,
    size: usize,
    log2_alignment: u8,
    types: *const c_char,
) -> BOOL {
    // SAFETY: the program passes null or strings.
    let [name, types] = [name, types].map(|string| unsafe { text(string) }.unwrap_or(c""));
    cls.is_some_and(|class| ivars::add(class, name, size, log2_alignment, types)).into()
}

/// The class's own or inherited ivar of this name, or NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn class_getInstanceVariable(cls: Class, name: *const c_char) -> Ivar {
    // SAFETY: the program passes null or a string.
    ivars::find(cls?, unsafe { Name::from_ptr(name) }?)
}

/// Like class_getInstanceVariable(), for the metaclass. Only the root class's ivars are found.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn class_getClassVariable(cls: Class, name: *const c_char) -> Ivar {
    // SAFETY: the program passes null or a string.
    ivars::find(hierarchy::class_side(cls?), unsafe { Name::from_ptr(name) }?)
}

/// The class's own ivars, ending with NULL, for the caller to free(). NULL if there are none.
/// `count` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn class_copyIvarList(cls: Class, count: *mut c_uint) -> *mut Ivar {
    // SAFETY: the program passes null or a variable.
    unsafe { out::list_of_counted(cls.map(ivars::own), count) }.cast()
}

/// The ivar's name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ivar_getName(ivar: Ivar) -> *const c_char {
    ivar.map_or(null(), |ivar| ivar.name().as_ptr())
}

/// The encoding of the ivar's type.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ivar_getTypeEncoding(ivar: Ivar) -> *const c_char {
    ivar.map_or(null(), |ivar| ivar.types().as_ptr())
}

/// The ivar's distance from the start of an instance.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ivar_getOffset(ivar: Ivar) -> isize {
    ivar.map_or(0, |ivar| ivar.offset() as isize)
}

fn layout_of(cls: Class, kind: Kind) -> *const u8 {
    cls.and_then(|class| ivar_layout::get(class, kind)).map_or(null(), |layout| layout.as_ptr())
}

/// # Safety
/// `layout` must be null, or end with a zero.
unsafe fn set_layout(cls: Class, kind: Kind, layout: *const u8) {
    if let Some(class) = cls {
        // SAFETY: the caller's promise.
        ivar_layout::set(class, kind, unsafe { text(layout.cast()) }.unwrap_or(c""));
    }
}

/// Which words of the class's own ivars are strong, or NULL if none is. In each byte the high half
/// counts words to skip, and the low half words that are strong. A zero ends it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn class_getIvarLayout(cls: Class) -> *const u8 {
    layout_of(cls, Kind::Strong)
}

/// Like class_getIvarLayout(), for weak ivars.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn class_getWeakIvarLayout(cls: Class) -> *const u8 {
    layout_of(cls, Kind::Weak)
}

/// Stores a copy for class_getIvarLayout(), before objc_registerClassPair(). It changes no
/// ivar's ownership.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn class_setIvarLayout(cls: Class, layout: *const u8) {
    // SAFETY: the program passes null or a layout.
    unsafe { set_layout(cls, Kind::Strong, layout) }
}

/// Like class_setIvarLayout(), for weak ivars.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn class_setWeakIvarLayout(cls: Class, layout: *const u8) {
    // SAFETY: the program passes null or a layout.
    unsafe { set_layout(cls, Kind::Weak, layout) }
}
