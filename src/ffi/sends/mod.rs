//! The message sends, in assembly because they pass on arguments that they know nothing about.
//!
//! Each probes the send cache as `class::cache` describes, and hands a miss to a router; see
//! `dispatch::arch`. `message.h` declares these exports by hand.

#[cfg_attr(target_arch = "aarch64", path = "aarch64.rs")]
#[cfg_attr(target_arch = "x86_64", path = "x86_64.rs")]
mod code;

pub(super) use code::_objc_msgForward_stret;
