//! Selectors, and the class of an object.

use crate::class::selectors;
use crate::ffi::types::*;
use crate::language::loader::images;
use crate::object::{Name, abi};
use crate::startup;
use std::ffi::c_char;

/// The selector's name, which lasts as long as the process. For NULL it is "<null selector>".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sel_getName(selector: SEL) -> *const c_char {
    selector.map_or(c"<null selector>", selectors::name).as_ptr()
}

/// The untyped selector with this name, which is copied if it is new. NULL gives NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sel_registerName(name: *const c_char) -> SEL {
    startup::start();
    // SAFETY: the program passes null or a string.
    Some(selectors::register_untyped(unsafe { Name::from_ptr(name) }?))
}

/// The same as sel_registerName().
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sel_getUid(name: *const c_char) -> SEL {
    startup::start();
    // SAFETY: the program passes null or a string.
    Some(selectors::register_untyped(unsafe { Name::from_ptr(name) }?))
}

/// Whether two selectors have the same name and, if both have types, the same types.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sel_isEqual(a: SEL, b: SEL) -> BOOL {
    match (a, b) {
        (Some(a), Some(b)) => selectors::are_equal(a, b).into(),
        _ => (a.is_none() && b.is_none()).into(),
    }
}

/// The name of the object's class, or "nil".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn object_getClassName(object: id) -> *const c_char {
    match object.class() {
        Some(class) => class.name_pointer(),
        None if abi::is_gcc() => c"Nil".as_ptr(),
        None => c"nil".as_ptr(),
    }
}

/// Whether the pointer is a selector. It may be any value, and the search takes linear time.
#[unsafe(no_mangle)]
pub extern "C" fn sel_isMapped(selector: SEL) -> BOOL {
    let is_known = |selector| {
        selectors::is_in_table(selector) || images::all().any(|image| image.has_selector(selector))
    };
    selector.is_some_and(is_known).into()
}
