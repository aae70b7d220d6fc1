//! Compare-exchanges for the only thread of a process. They are atomic against its signal handlers,
//! and need not be against anything else.
//!
//! Any thread may call `try_exchange`, which does nothing and gives false unless it is alone, and may
//! do so even then.

#[cfg(target_arch = "aarch64")]
mod aarch64;
#[cfg(target_arch = "x86_64")]
mod x86_64;

#[cfg(target_arch = "aarch64")]
pub use aarch64::*;
#[cfg(target_arch = "x86_64")]
pub use x86_64::*;
