use crate::ffi::types::id;
use crate::memory::pool::{self, Token};
use crate::memory::{autorelease, count};
use crate::sys::arch::pass_return_address;
use std::ffi::{c_ulong, c_void};

/// Opens an autorelease pool on this thread, and returns its token.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn objc_autoreleasePoolPush() -> *mut c_void {
    pool::push().as_pointer()
}

/// Closes a pool and any inside it, releasing their objects newest first. A token that is stale or
/// another thread's is fatal, except that of a thread's outermost pool.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn objc_autoreleasePoolPop(token: *mut c_void) {
    pool::pop(Token::from_pointer(token));
}

/// Leaves one release of the value to the innermost pool, and returns the value.
#[unsafe(no_mangle)]
#[unsafe(naked)]
pub extern "C-unwind" fn objc_autorelease(value: id) -> id {
    extern "C-unwind" fn body(value: id, return_address: usize) -> id {
        autorelease::autorelease_returning_to(value, return_address)
    }
    pass_return_address!(body)
}

/// Retains and autoreleases.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn objc_retainAutorelease(value: id) -> id {
    autorelease::autorelease(count::retain(value))
}

/// An older name of objc_retainAutorelease().
#[unsafe(no_mangle)]
pub extern "C-unwind" fn objc_retain_autorelease(value: id) -> id {
    autorelease::autorelease(count::retain(value))
}

/// How many releases are pending in this thread's pools.
#[unsafe(no_mangle)]
pub extern "C" fn objc_arc_autorelease_count_np() -> c_ulong {
    pool::pending_releases(|_| true) as c_ulong
}

/// How many releases of the value are pending in this thread's pools.
#[unsafe(no_mangle)]
pub extern "C" fn objc_arc_autorelease_count_for_object_np(value: id) -> c_ulong {
    pool::pending_releases(|object| object.id() == value) as c_ulong
}
