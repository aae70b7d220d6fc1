//! Typed selectors.

use crate::class::selectors;
use crate::ffi::types::*;
use crate::ffi::{out, text};
use crate::startup;
use std::ffi::{c_char, c_uint};

/// The selector with this name and these types, which are copied if they are new. NULL types give
/// the untyped one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sel_registerTypedName_np(
    name: *const c_char,
    types: *const c_char,
) -> SEL {
    startup::start();
    // SAFETY: the program passes null or strings.
    unsafe { Some(selectors::register(text(name)?, text(types))) }
}

/// The selector's types, or NULL if it has none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sel_getType_np(selector: SEL) -> *const c_char {
    selector.map_or(std::ptr::null(), |selector| selector.layout().types)
}

/// Stores up to `count` of the signatures that are in use with a name. Returns how many there are.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sel_copyTypes_np(
    name: *const c_char,
    types: *mut *const c_char,
    count: c_uint,
) -> c_uint {
    // SAFETY: the program passes null or a string, and room for `count` entries.
    unsafe {
        let all = text(name).map(selectors::signatures).unwrap_or_default();
        out::fill(types, count as usize, all.iter().map(|selector| selector.layout().types));
        all.len() as c_uint
    }
}

/// Like sel_copyTypes_np(), with a selector for each signature.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sel_copyTypedSelectors_np(
    name: *const c_char,
    selectors: *mut SEL,
    count: c_uint,
) -> c_uint {
    // SAFETY: the program passes null or a string, and room for `count` entries.
    unsafe {
        let all = text(name).map(selectors::signatures).unwrap_or_default();
        out::fill(selectors, count as usize, all.iter().copied().map(Some));
        all.len() as c_uint
    }
}
