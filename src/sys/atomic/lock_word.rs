//! The word that says whether a lock is taken.

#[cfg(target_arch = "aarch64")]
use super::aarch64::AtomicU32;
#[cfg(not(target_arch = "aarch64"))]
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use std::sync::atomic::compiler_fence;

pub struct LockWord(AtomicU32);

impl LockWord {
    pub const fn new() -> Self {
        Self(AtomicU32::new(0))
    }

    #[inline(always)]
    pub fn try_take(&self) -> bool {
        // Acquire: pairs with `give_up`.
        self.0.compare_exchange(0, 1, Acquire, Relaxed).is_ok()
    }

    /// For the only thread of a process, which has found the word free.
    #[inline(always)]
    pub fn take_alone(&self) {
        // Relaxed: there is no other thread. The fence is for this one's signal handlers.
        self.0.store(1, Relaxed);
        compiler_fence(SeqCst);
    }

    #[inline(always)]
    pub fn is_taken(&self) -> bool {
        // Relaxed: `try_take` confirms it.
        self.0.load(Relaxed) != 0
    }

    #[inline(always)]
    pub fn give_up(&self) {
        // Release: pairs with `try_take`.
        self.0.store(0, Release);
    }
}
