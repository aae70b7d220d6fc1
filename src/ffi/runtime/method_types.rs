//! The parts of a method's signature. One that is malformed is reported, and treated as empty.

use crate::class::encoding::{Signature, Type};
use crate::ffi::out;
use crate::ffi::types::*;
use crate::sys::report::report;
use smallvec::SmallVec;
use std::ffi::{c_char, c_uint};
use std::ptr::null_mut;

/// The result's type, then each argument's.
fn types(call: &str, method: Method) -> SmallVec<[&'static [u8]; 8]> {
    let text = method.map_or(c"", |method| method.types()).into();
    let parsed: Result<_, _> = Signature::new(text).map(|found| found.map(Type::text)).collect();
    parsed.unwrap_or_else(|fault| {
        report!("{call}: {}", fault.within(text));
        SmallVec::new()
    })
}

fn copy_type(call: &str, method: Method, position: usize) -> *mut c_char {
    types(call, method).get(position).map_or(null_mut(), |text| out::string(text))
}

/// # Safety
/// `buffer` must be null or have `size` bytes.
unsafe fn get_type(call: &str, method: Method, position: usize, buffer: *mut c_char, size: usize) {
    let text = types(call, method).get(position).copied().unwrap_or_default();
    let padded = text.iter().copied().chain(std::iter::repeat(0)).take(size);
    // SAFETY: the caller's promise.
    unsafe { out::fill(buffer.cast(), size, padded) };
}

/// How many arguments the method takes, counting self and _cmd.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn method_getNumberOfArguments(method: Method) -> c_uint {
    types("method_getNumberOfArguments", method).len().saturating_sub(1) as c_uint
}

/// GCC's name for method_getNumberOfArguments().
#[unsafe(no_mangle)]
pub unsafe extern "C" fn method_get_number_of_arguments(method: Method) -> c_uint {
    types("method_get_number_of_arguments", method).len().saturating_sub(1) as c_uint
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
