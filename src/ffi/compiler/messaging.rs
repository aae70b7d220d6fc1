//! The lookups that compiled code makes.

use crate::dispatch::initialize;
use crate::ffi::types::*;

/// Runs `+initialize` for a class, or for an object's class, unless it has run or this thread is
/// running it. Direct class methods call it.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn objc_send_initialize(object: id) {
    if let Some(class) = object.object().and_then(|object| object.as_class()).or(object.class()) {
        initialize::ensure(class);
    }
}
