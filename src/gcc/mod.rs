//! GCC's binary interface: a second loader in front of the same classes, selectors and dispatch.
//!
//! Its compiled code reads an object's first word as a class, so every isa is raw. The runtime
//! keeps no counts and no pools for it: GNUstep Base has its own. Where a call that both
//! interfaces have must behave differently, that place asks `object::abi`.

mod builtin;
pub mod by_name;
mod convert;
pub mod exceptions;
mod layout;
pub mod loader;
pub mod shadowed;
pub mod threads;
pub mod typed_selectors;

pub use layout::Module;
