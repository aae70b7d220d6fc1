//! The message sends, in assembly because they pass on arguments that they know nothing about.
//!
//! Each probes the send cache as `class::cache` describes. On a miss it saves every argument
//! register, calls a *router* (`fn(&mut Message, returns_structure) -> Imp`, which may ignore
//! either), restores them, and jumps to the result. `message.h` declares these exports by hand.
#![allow(non_snake_case)]

#[cfg(target_arch = "aarch64")]
mod aarch64;
#[cfg(target_arch = "x86_64")]
mod x86_64;

#[cfg(target_arch = "aarch64")]
pub use aarch64::*;
#[cfg(target_arch = "x86_64")]
pub use x86_64::*;
