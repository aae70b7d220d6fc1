//! The parts of a method's signature. One that is malformed is reported, and treated as empty.

use crate::class::encoding::Malformed;
use crate::class::method_types;
use crate::ffi::out;
use crate::ffi::types::*;
use crate::sys::report::report;
use std::ffi::{c_char, c_uint};
use std::ptr::null_mut;

/// The result's type, then each argument's.
#[inline(always)]
fn types(call: &str, method: Method) -> Option<impl Iterator<Item = &'static [u8]>> {
    let method = method?;
    let complain =
        |fault: &Malformed<'static>| report!("{call}: {}", fault.within(method.types().into()));
    method_types::of(method).inspect_err(complain).ok()
}

fn argument_count(call: &str, method: Method) -> c_uint {
    types(call, method).map_or(0, Iterator::count).saturating_sub(1) as c_uint
}

fn type_at(call: &str, method: Method, position: usize) -> Option<&'static [u8]> {
    types(call, method)?.nth(position)
}

fn copy_type(call: &str, method: Method, position: usize) -> *mut c_char {
    type_at(call, method, position).map_or(null_mut(), out::string)
}

/// # Safety
/// `buffer` must be null or have `size` bytes.
unsafe fn get_type(call: &str, method: Method, position: usize, buffer: *mut c_char, size: usize) {
    let text = type_at(call, method, position).unwrap_or_default();
    let length = text.len().min(size);
    if !buffer.is_null() {
        // SAFETY: the caller's promise.
        unsafe {
            buffer.copy_from_nonoverlapping(text.as_ptr().cast(), length);
            buffer.add(length).write_bytes(0, size - length);
        }
    }
}

/// How many arguments the method takes, counting self and _cmd.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn method_getNumberOfArguments(method: Method) -> c_uint {
    argument_count("method_getNumberOfArguments", method)
}

/// GCC's name for method_getNumberOfArguments().
#[unsafe(no_mangle)]
pub unsafe extern "C" fn method_get_number_of_arguments(method: Method) -> c_uint {
    argument_count("method_get_number_of_arguments", method)
}

/// The encoding of the result's type, for the caller to free().
#[unsafe(no_mangle)]
pub unsafe extern "C" fn method_copyReturnType(method: Method) -> *mut c_char {
    copy_type("method_copyReturnType", method, 0)
}

/// The encoding of an argument's type, for the caller to free(). Argument 0 is self. NULL if there
/// is no such argument.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn method_copyArgumentType(method: Method, index: c_uint) -> *mut c_char {
    copy_type("method_copyArgumentType", method, index as usize + 1)
}

/// Fills `buffer` with the encoding of the result's type, as strncpy() would.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn method_getReturnType(method: Method, buffer: *mut c_char, size: usize) {
    // SAFETY: the program passes null or a buffer of that size.
    unsafe { get_type("method_getReturnType", method, 0, buffer, size) }
}

/// Fills `buffer` with the encoding of an argument's type, as strncpy() would, or with zeroes if
/// there is no such argument.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn method_getArgumentType(
    method: Method,
    index: c_uint,
    buffer: *mut c_char,
    size: usize,
) {
    // SAFETY: the program passes null or a buffer of that size.
    unsafe { get_type("method_getArgumentType", method, index as usize + 1, buffer, size) }
}

/// The method's selector and extended signature, valid for as long as the method is.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn method_getDescription(method: Method) -> *mut objc_method_description {
    method.map_or(null_mut(), |method| method.description().cast())
}
