//! What is known about instance variables.

use crate::class::{hierarchy, ivars};
use crate::ffi::types::*;
use crate::ffi::{out, text};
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
    ivars::find(cls?, unsafe { text(name) }?)
}

/// Like class_getInstanceVariable(), for the metaclass. Only the root class's ivars are found.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn class_getClassVariable(cls: Class, name: *const c_char) -> Ivar {
    // SAFETY: the program passes null or a string.
    ivars::find(hierarchy::class_side(cls?), unsafe { text(name) }?)
}

/// The class's own ivars, ending with NULL, for the caller to free(). NULL if there are none.
/// `count` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn class_copyIvarList(cls: Class, count: *mut c_uint) -> *mut Ivar {
    let all: Vec<_> = cls.into_iter().flat_map(ivars::own).collect();
    // SAFETY: the program passes null or a variable.
    unsafe { out::list(&all, count) }.cast()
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
