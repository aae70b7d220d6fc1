//! Sending messages: the fast paths, the lookup behind them, `+initialize` and forwarding.

pub mod arch;
pub mod autorelease;
mod enumeration;
pub mod forwarding;
pub mod hooks;
pub mod initialize;
pub mod lookup;
pub mod optional;
mod resolve;
pub mod send;
pub mod slots;
pub mod tracing;
mod wrappers;

use crate::object::{Class, Sel};

/// Whether instances of `class` have a method for the selector. It runs no user code.
#[inline(always)]
pub fn responds_to(class: Class, selector: Sel) -> bool {
    crate::class::lookup::find(class, selector).is_some()
}
