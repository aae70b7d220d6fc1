//! The atomics of the fast paths. In a loom model, stand-ins replace them.

std::cfg_select! {
    all(test, feature = "loom") => {
        pub mod modelled;
        pub use modelled::{AtomicPtr, AtomicUsize, LockWord};
        pub use std::sync::atomic::AtomicU32;
    }
    target_arch = "aarch64" => {
        mod aarch64;
        mod lock_word;
        pub use aarch64::{AtomicU32, AtomicUsize};
        pub use lock_word::LockWord;
        pub use std::sync::atomic::AtomicPtr;
    }
    _ => {
        mod lock_word;
        pub use lock_word::LockWord;
        pub use std::sync::atomic::{AtomicPtr, AtomicU32, AtomicUsize};
    }
}
