//! The rest of GCC's `objc/runtime.h` and `objc/objc-exception.h`.

use crate::class::encoding::{Cursor, Type, skip_offset};
use crate::dispatch::{initialize, responds_to};
use crate::ffi::encoding::{ask, objc_struct_layout};
use crate::ffi::types::*;
use crate::ffi::{out, text};
use crate::gcc::exceptions::{MATCHER, Matcher};
use crate::gcc::typed_selectors;
use crate::language::loader::by_name::{self, LookUpClass};
use crate::startup;
use crate::sys::report::fatal;
use std::ffi::{c_char, c_uint, c_void};

/// The selector with this name and these types, or with types that differ only in their numbers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sel_registerTypedName(name: *const c_char, types: *const c_char) -> SEL {
    startup::start();
    // SAFETY: the program passes null or strings.
    unsafe { Some(typed_selectors::register(text(name)?, text(types))) }
}

/// The selector's types, or NULL if it has none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sel_getTypeEncoding(selector: SEL) -> *const c_char {
    selector.map_or(std::ptr::null(), |selector| selector.layout().types)
}

/// The typed selector with this name. NULL if there is none, or if there are several signatures.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sel_getTypedSelector(name: *const c_char) -> SEL {
    // SAFETY: the program passes null or a string.
    typed_selectors::only_one(unsafe { text(name) }?)
}

/// The selectors with this name, ending with NULL, for the caller to free().
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sel_copyTypedSelectorList(
    name: *const c_char,
    count: *mut c_uint,
) -> *mut SEL {
    // SAFETY: the program passes null or a string, and null or a variable.
    unsafe { out::list(&text(name).map(typed_selectors::all).unwrap_or_default(), count) }.cast()
}

/// Whether the object has a method for the selector, after `+initialize`. No header declares it,
/// but SOPE calls it.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn __objc_responds_to(object: id, selector: SEL) -> BOOL {
    let Some((class, selector)) = object.class().zip(selector) else { return false.into() };
    initialize::ensure(class);
    responds_to(class, selector).into()
}

/// Sets the function that objc_getClass() asks for a missing class, and returns the previous one.
#[unsafe(no_mangle)]
pub extern "C" fn objc_setGetUnknownClassHandler(
    handler: Option<LookUpClass>,
) -> Option<LookUpClass> {
    by_name::_objc_lookup_class.replace(handler)
}

/// Sets the function that says whether a `@catch` takes an object, and returns the previous one.
#[unsafe(no_mangle)]
pub extern "C" fn objc_setExceptionMatcher(matcher: Option<Matcher>) -> Option<Matcher> {
    MATCHER.replace(matcher)
}

/// It has an effect only with a garbage collector, which GCC's usual runtime lacks too.
#[unsafe(no_mangle)]
pub extern "C" fn class_ivar_set_gcinvisible(_: Class, _name: *const c_char, _is_hidden: BOOL) {}

/// What follows the frame offset at the front of `encoding`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn objc_skip_offset(encoding: *const c_char) -> *const c_char {
    // SAFETY: the program passes null or a string.
    unsafe { Cursor::from_ptr(encoding) }.map_or(encoding, |text| skip_offset(text).as_ptr())
}

/// The size and alignment of the structure of a walk, through the pointers that are not NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn objc_layout_finish_structure(
    layout: &objc_struct_layout,
    size: *mut c_uint,
    alignment: *mut c_uint,
) {
    let measure = |text| Ok((Type::parse(text)?.size()?, Type::parse(text)?.alignment()?));
    // SAFETY: the program keeps the encoding alive, and each pointer is null or valid.
    unsafe {
        if let Some(found) = ask("objc_layout_finish_structure", layout.original_type, measure) {
            out::store(size, found.0 as c_uint);
            out::store(alignment, found.1 as c_uint);
        }
    }
}

fn or_stop(block: *mut c_void, is_empty: bool) -> *mut c_void {
    if block.is_null() && !is_empty {
        fatal!("out of memory in objc_malloc, objc_calloc or objc_realloc");
    }
    block
}

/// `malloc`, but a lack of memory is fatal. So it is for the next three.
#[unsafe(no_mangle)]
pub extern "C" fn objc_malloc(size: usize) -> *mut c_void {
    // SAFETY: `malloc` has no preconditions.
    or_stop(unsafe { libc::malloc(size) }, size == 0)
}

#[unsafe(no_mangle)]
pub extern "C" fn objc_atomic_malloc(size: usize) -> *mut c_void {
    // SAFETY: `malloc` has no preconditions.
    or_stop(unsafe { libc::malloc(size) }, size == 0)
}

#[unsafe(no_mangle)]
pub extern "C" fn objc_calloc(count: usize, size: usize) -> *mut c_void {
    // SAFETY: `calloc` has no preconditions.
    or_stop(unsafe { libc::calloc(count, size) }, count == 0 || size == 0)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn objc_realloc(block: *mut c_void, size: usize) -> *mut c_void {
    // SAFETY: the program passes null or a block from `malloc`.
    or_stop(unsafe { libc::realloc(block, size) }, size == 0)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn objc_free(block: *mut c_void) {
    // SAFETY: the program passes null or a block from `malloc`.
    unsafe { libc::free(block) }
}
