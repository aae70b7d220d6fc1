//! A `@catch (...) {}` for the runtime's own use, which Rust cannot write.

use super::catching;
use super::unwinder::{Actions, CONTINUE_UNWIND, Exception, Frame, HANDLER_FOUND, Reason};
use crate::sys::arch::call_under_personality;
use std::ffi::c_int;

type Body<'a> = &'a mut dyn FnMut();

/// Runs `body`, and ends any exception that leaves it. The unwinding of a thread that ends passes.
pub fn run(mut body: Body) {
    extern "C-unwind" fn call(body: &mut Body) -> Option<Exception> {
        body();
        None
    }
    if let Some(exception) = catch(&mut body, call) {
        // SAFETY: it was just delivered here, and `end` follows.
        unsafe { catching::begin(exception) };
        catching::end();
    }
}

#[unsafe(naked)]
extern "C-unwind" fn catch(
    body: &mut Body,
    call: extern "C-unwind" fn(&mut Body) -> Option<Exception>,
) -> Option<Exception> {
    call_under_personality!(personality)
}

/// Makes the call that threw return the exception: a landing pad gets it in the register of a result.
extern "C" fn personality(
    _version: c_int,
    actions: Actions,
    _class: u64,
    exception: Exception,
    frame: Frame,
) -> Reason {
    if actions.contains(Actions::FORCE_UNWIND) {
        CONTINUE_UNWIND
    } else if actions.contains(Actions::SEARCH_PHASE) {
        HANDLER_FOUND
    } else {
        // SAFETY: `catch` only returns after its one call, and the selector goes unread.
        unsafe { frame.land(frame.call_address() + 1, exception, 0) }
    }
}
