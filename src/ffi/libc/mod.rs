//! What the checked build defines in the place of the C and C++ libraries, to be told of what the
//! program asks for. Each function keeps the contract of its namesake, and its caller must too.
//!
//! None is inlined, so that a call from one to another reaches the program's own, if it has one. One
//! calls another only where its namesake does.
#![allow(clippy::missing_safety_doc)]

mod exec;
mod malloc;
mod mman;
mod new;
mod signal;
mod stdio;
mod threads;

/// Exports each function, whose body passes its arguments on under the caller's own promises.
macro_rules! stand_ins {
    ($(
        $(#[doc = $doc:literal])*
        fn $name:ident($($argument:ident: $type:ty),*) $(-> $result:ty)? $body:block
    )*) => {$(
        $(#[doc = $doc])*
        #[unsafe(no_mangle)]
        #[inline(never)]
        #[allow(unused_unsafe)]
        pub unsafe extern "C-unwind" fn $name($($argument: $type),*) $(-> $result)? {
            // SAFETY: the caller keeps the contract of the function that this stands in for.
            unsafe { $body }
        }
    )*};
}
use stand_ins;
