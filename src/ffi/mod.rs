//! The exports, one module for each header. Each converts its arguments and makes one call.
//! Nothing inside the runtime calls them.
#![allow(non_snake_case, non_upper_case_globals)]

mod arc;
mod arcrt;
mod block;
mod blocks_runtime;
mod compiler;
mod encoding;
mod exception;
mod gcc;
mod hooks;
mod internal;
#[cfg(feature = "checked")]
mod libc;
mod message;
mod objc;
mod out;
mod runtime;
mod sends;
mod slot;
mod sync;
mod types;

use std::ffi::{CStr, c_char};

/// # Safety
/// `string` must be null, or terminated and unchanged for as long as the result is used.
unsafe fn text<'a>(string: *const c_char) -> Option<&'a CStr> {
    // SAFETY: the caller's promise.
    (!string.is_null()).then(|| unsafe { CStr::from_ptr(string) })
}
