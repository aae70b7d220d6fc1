//! What the code of `@try`, `@catch` and `@finally` calls.

use crate::language::exceptions::unwinder::{
    Actions, Exception, FATAL_PHASE1_ERROR, Frame, Reason, VERSION,
};
use crate::language::exceptions::{catching, personality, throwing};
use std::ffi::{c_int, c_void};

/// The unwinder's adviser on Objective-C functions.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn __gnustep_objc_personality_v0(
    version: c_int,
    actions: Actions,
    _class: u64,
    exception: Exception,
    frame: Frame,
) -> Reason {
    match version {
        VERSION => personality::objective_c(actions, exception, frame),
        _ => FATAL_PHASE1_ERROR,
    }
}

/// The unwinder's adviser on Objective-C++ functions.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn __gnustep_objcxx_personality_v0(
    version: c_int,
    actions: Actions,
    _class: u64,
    exception: Exception,
    frame: Frame,
) -> Reason {
    match version {
        VERSION => personality::objective_cxx(actions, exception, frame),
        _ => FATAL_PHASE1_ERROR,
    }
}

/// Enters a handler, and returns the thrown object.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn objc_begin_catch(exception: Exception) -> *mut c_void {
    // SAFETY: a landing pad passes what it has just received, and later ends the handler.
    unsafe { catching::begin(exception) }
}

/// Leaves the innermost handler.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn objc_end_catch() {
    catching::end();
}

/// Ends a `@finally` block that an exception entered.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn objc_exception_rethrow(exception: Exception) -> ! {
    // SAFETY: the block passes the exception that it is handling.
    unsafe { throwing::rethrow(exception) }
}
