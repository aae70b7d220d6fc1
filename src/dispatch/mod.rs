//! Sending messages: the lookup behind the fast paths, `+initialize` and forwarding.
//!
//! Each file uses only those before it here: `message`, `arch`, `initialize`, `slots`, `refusal`,
//! `hooks`, `forwarding`, `resolve`, `autorelease_mark`, `enumeration`, `wrappers`, `lookup`,
//! `send`, `optional`, `autorelease`, `tracing`. The fast paths themselves are in `ffi::sends`.

pub mod arch;
pub mod autorelease;
pub mod autorelease_mark;
pub mod enumeration;
pub mod forwarding;
pub mod hooks;
pub mod initialize;
pub mod lookup;
mod message;
pub mod optional;
mod refusal;
pub mod resolve;
pub mod send;
pub mod slots;
pub mod tracing;
mod wrappers;

pub use crate::class::lookup::responds_to;
