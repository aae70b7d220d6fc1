//! The atomics of the fast paths. In a loom model, stand-ins replace them.

std::cfg_select! {
    all(test, feature = "loom") => {
        pub mod modelled;
        pub use modelled::{AtomicPtr, AtomicUsize, SpinMutex};
        pub use std::sync::atomic::AtomicU32;
    }
    target_arch = "aarch64" => {
        mod aarch64;
        pub use aarch64::{AtomicU32, AtomicUsize, SpinMutex};
        pub use std::sync::atomic::AtomicPtr;
    }
    _ => {
        pub use spin::mutex::SpinMutex;
        pub use std::sync::atomic::{AtomicPtr, AtomicU32, AtomicUsize};
    }
}
