//! Objective-C exceptions, on the system's Itanium unwinder.
//!
//! In a process that has a C++ library, a thrown object travels as a real C++ exception, so C++
//! code can catch, count, store and rethrow it. Otherwise it travels in an exception of our own.
//! Either is only a *carrier*: rethrowing an object makes a new one, and the old one ends with its
//! handler. So only C++ and foreign exceptions are ever in flight and in a handler at once.

mod boxing;
pub mod catching;
pub mod cxx;
pub mod discarding;
pub mod lsda;
mod native;
mod payload;
pub mod personality;
mod thread_stack;
pub mod throwing;
pub mod uncaught;

pub use crate::sys::unwinder;

use crate::object::Id;
use unwinder::Exception;

/// What an exception holds.
#[derive(Clone, Copy)]
enum Contents {
    Object(Id),
    /// A value of a C++ type, from the C++ library in use.
    Cxx,
    /// Another language's exception, or the unwinding of a thread that ends.
    Foreign,
}

impl Contents {
    fn of(exception: Exception) -> Self {
        if let Some(object) = native::object_in(exception) {
            return Self::Object(object);
        }
        match cxx::Thrown::recognize(exception) {
            Some(thrown) => thrown.object().map_or(Self::Cxx, Self::Object),
            None => Self::Foreign,
        }
    }
}
