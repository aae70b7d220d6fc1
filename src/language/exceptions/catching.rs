//! The handlers that are running in Objective-C functions, innermost first.
//!
//! Objective-C++ functions call the C++ library instead, which keeps a list of its own.

use super::thread_stack::ThreadStack;
use super::unwinder::Exception;
use super::{boxing, cxx, native, uncaught};
use crate::memory::observer;
use crate::object::Id;
use crate::sys::report::fatal;
use crate::sys::tls::thread_state;
use std::ffi::c_void;

/// What a handler must do when it ends.
enum Handler {
    /// The C++ library has the exception on its list.
    Cxx(&'static cxx::Library),
    /// The handler owns our own carrier.
    Native(Exception),
    /// The handler owns the exception, except while it is in flight again.
    Foreign { exception: Exception, is_in_flight: bool },
    /// A box owns the exception.
    Boxed(Exception),
    /// An outer handler owns the exception, or its box has thrown it again.
    Idle,
}

thread_state!(fn handlers() -> ThreadStack<Handler> = "arcrt_exception_handlers");

/// Enters a handler. Returns the object, or else a token that only `@throw;` can use.
///
/// # Safety
/// `exception` must just have been delivered to the caller, and `end` must follow.
pub unsafe fn begin(exception: Exception) -> *mut c_void {
    observer::tell(|observer| observer.catching());
    let thrown = cxx::Thrown::recognize(exception);
    if let Some(boxed) = boxing::make_if_ordered(exception) {
        thrown.inspect(|thrown| thrown.library().count_in_flight(-1));
        handlers().push(Handler::Boxed(exception));
        return boxed.as_ptr();
    }
    if let Some(thrown) = thrown {
        handlers().push(Handler::Cxx(thrown.library()));
        // SAFETY: the caller's promise.
        unsafe { thrown.begin_catch() };
        return thrown.object().map_or(thrown.value_address(), Id::as_ptr);
    }
    if let Some(object) = native::object_in(exception) {
        handlers().push(Handler::Native(exception));
        return object.as_ptr();
    }
    handlers().push(match set_in_flight(exception, false) {
        Some(()) => Handler::Idle,
        None => Handler::Foreign { exception, is_in_flight: false },
    });
    exception.value_address()
}

/// Leaves the innermost handler.
pub fn end() {
    match handlers().pop() {
        None => fatal!("objc_end_catch was called with no exception being handled on this thread"),
        // SAFETY: `begin` made the matching call.
        Some(Handler::Cxx(library)) => unsafe { library.end_catch() },
        // To the personality `@catch (...)` looks like `@finally`, so it has run. The thread
        // must end all the same.
        Some(Handler::Foreign { exception, is_in_flight: false }) if exception.is_forced() => {
            // SAFETY: this handler owned it.
            unsafe { exception.resume() };
            uncaught::stop(exception)
        }
        Some(Handler::Native(exception) | Handler::Foreign { exception, is_in_flight: false }) => {
            // SAFETY: this handler owned it.
            unsafe { exception.delete() }
        }
        Some(Handler::Foreign { .. } | Handler::Boxed(_) | Handler::Idle) => {}
    }
}

/// The exception of the innermost handler, unless that is the C++ library's to know.
pub(super) fn innermost() -> Option<Exception> {
    handlers().find_map(|handler| match *handler {
        Handler::Native(exception) | Handler::Foreign { exception, .. } => Some(Some(exception)),
        Handler::Cxx(_) => Some(None),
        Handler::Boxed(_) | Handler::Idle => None,
    })?
}

/// Tells the handler that keeps `wanted`, if one does, whether it is in flight again.
pub fn set_in_flight(wanted: Exception, value: bool) -> Option<()> {
    handlers().find_map(|handler| match handler {
        Handler::Foreign { exception, is_in_flight } if *exception == wanted => {
            *is_in_flight = value;
            Some(())
        }
        _ => None,
    })
}

/// The foreign exception for which `begin` returned `token`, if its handler is still running.
pub fn foreign_exception_for(token: *mut c_void) -> Option<Exception> {
    handlers().find_map(|handler| match *handler {
        Handler::Foreign { exception, .. } if exception.value_address() == token => Some(exception),
        _ => None,
    })
}

/// A box throws its C++ exception with no word to the C++ library. This makes up for that.
pub fn notice_in_flight(thrown: cxx::Thrown) {
    handlers().find_map(|handler| {
        matches!(*handler, Handler::Boxed(exception) if exception == thrown.exception()).then(
            || {
                *handler = Handler::Idle;
                thrown.library().count_in_flight(1);
            },
        )
    });
}
