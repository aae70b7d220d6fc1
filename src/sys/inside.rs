//! Whether a thread is inside the checks or the allocator, and so may hold their locks. What it asks of
//! `malloc` or `mmap` then is not the program's doing, and what a signal handler does then goes
//! unrecorded.

use super::tls::thread_state;
use std::cell::Cell;
use std::sync::atomic::{Ordering::SeqCst, compiler_fence};

thread_state!(fn depth() -> Cell<usize> = "arcrt_inside");

/// The thread is inside for as long as one lives.
pub struct Inside {
    pub is_nested: bool,
}

impl Inside {
    #[inline(always)]
    pub fn enter() -> Self {
        let is_nested = depth().replace(depth().get() + 1) > 0;
        // With the fence in `drop`, it keeps the work between the two stores, for a signal handler.
        compiler_fence(SeqCst);
        Self { is_nested }
    }

    /// Absent if the thread is inside already.
    #[inline(always)]
    pub fn enter_first() -> Option<Self> {
        (!Self::is_active()).then(Self::enter)
    }

    #[inline(always)]
    pub fn is_active() -> bool {
        depth().get() > 0
    }

    /// Takes over from one that was forgotten on this thread.
    pub fn resume() -> Self {
        Self { is_nested: depth().get() > 1 }
    }
}

impl Drop for Inside {
    #[inline(always)]
    fn drop(&mut self) {
        compiler_fence(SeqCst);
        depth().update(|depth| depth - 1);
    }
}
