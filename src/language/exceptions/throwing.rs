//! `@throw`, and throwing again what a handler has caught.

use super::unwinder::Exception;
use super::{Contents, boxing, catching, cxx, native, uncaught};
use crate::memory::observer;
use crate::object::Id;

/// `value` is an object, except for `@throw;` in `@catch (...)`: clang then passes whatever
/// entering the handler returned, which for another language's exception is a token.
#[inline(always)]
pub fn throw(value: Id) -> ! {
    raise(carrier_unless_rethrown(value))
}

#[inline(never)]
fn carrier_unless_rethrown(value: Id) -> Exception {
    if let Some(exception) = catching::foreign_exception_for(value.as_ptr()) {
        rethrow_foreign(exception);
    }
    if let Some(library) = cxx::library()
        && let Some(exception) = library.caught()
        && library.is_token_for(exception, value.as_ptr())
    {
        rethrow_caught_in_cxx(library, exception);
    }
    boxing::rethrow_contents(value);
    carrier(value)
}

#[inline(never)]
fn carrier(object: Id) -> Exception {
    observer::tell(|observer| observer.throwing());
    match cxx::library() {
        Some(library) => cxx::Thrown::carry(library, object).exception(),
        None => native::carry(object),
    }
}

/// The unwinder works through each frame twice, and each register that it has saved. So the export
/// itself makes this call, with everything else done before.
#[inline(always)]
fn raise(new_carrier: Exception) -> ! {
    // SAFETY: the carrier is new, and ours.
    unsafe { new_carrier.raise() };
    uncaught::stop(new_carrier)
}

/// Ends an Objective-C `@finally` that `exception` entered.
///
/// # Safety
/// The innermost running handler must be for `exception`.
#[inline(always)]
pub unsafe fn rethrow(exception: Exception) -> ! {
    match (Contents::of(exception), cxx::library()) {
        (Contents::Object(object), _) => raise(carrier(object)),
        (Contents::Cxx, Some(library)) => rethrow_caught_in_cxx(library, exception),
        _ => rethrow_foreign(exception),
    }
}

fn rethrow_foreign(exception: Exception) -> ! {
    catching::set_in_flight(exception, true);
    // SAFETY: its handler has just given it up.
    unsafe { exception.resume() };
    uncaught::stop(exception)
}

/// Throws `exception`, which is what `library.caught()` gives, again.
pub(super) fn rethrow_caught_in_cxx(library: &cxx::Library, exception: Exception) -> ! {
    match Contents::of(exception) {
        Contents::Object(object) => raise(carrier(object)),
        Contents::Cxx => library.rethrow(),
        Contents::Foreign => {
            // libc++abi's own rethrow would turn a forced unwind into an ordinary exception.
            library.forget_foreign_exception();
            rethrow_foreign(exception)
        }
    }
}
