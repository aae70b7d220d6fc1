//! GNUstep Base declares and defines this too.

use crate::ffi::types::id;
use crate::gcc::shadowed;
use crate::gnustep::copy;
use std::ffi::c_void;

/// A bitwise copy of the object and `extra_bytes` more, with a count of 1. The zone is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn NSCopyObject(
    object: id,
    extra_bytes: usize,
    zone: *mut c_void,
) -> id {
    type Copy = unsafe extern "C-unwind" fn(id, usize, *mut c_void) -> id;
    // SAFETY: Base's has this signature, and the caller passes an object that has those bytes.
    unsafe {
        match shadowed::copy_object() {
            Some(bases) => std::mem::transmute::<usize, Copy>(bases)(object, extra_bytes, zone),
            None => copy::copy_object(object, extra_bytes, zone),
        }
    }
}
