//! The atomics of the protocols that the loom models check. In a model, stand-ins replace them.

#[cfg(all(test, feature = "loom"))]
pub mod modelled;

#[cfg(all(test, feature = "loom"))]
pub use modelled::{AtomicPtr, AtomicUsize, SpinMutex};
#[cfg(not(all(test, feature = "loom")))]
pub use {
    spin::mutex::SpinMutex,
    std::sync::atomic::{AtomicPtr, AtomicUsize},
};
