//! A lock that a signal handler may take.

use super::fork::{ForkLock, Forkable};
use super::kernel::{self, EVERY_SIGNAL};
use super::lock::Lock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// It is held only with signals blocked, so no handler can find its own thread inside. That costs
/// two system calls. It must come last in the order of the locks, and `malloc` must not be called
/// under it.
pub struct SignalLock<T> {
    lock: Lock<T>,
    /// Relaxed: it is used only under the lock.
    mask_before_fork: AtomicU64,
}

impl<T> SignalLock<T> {
    pub const fn new(data: T) -> Self {
        Self { lock: Lock::new(data), mask_before_fork: AtomicU64::new(0) }
    }

    #[cfg_attr(debug_assertions, track_caller)]
    pub fn with<R>(&self, body: impl FnOnce(&mut T) -> R) -> R {
        kernel::without_signals(|| body(&mut self.lock.lock()))
    }
}

impl<T: Forkable + Send> ForkLock for SignalLock<T> {
    fn before_fork(&self) {
        let mask = kernel::replace_signal_mask(EVERY_SIGNAL);
        self.lock.before_fork();
        self.mask_before_fork.store(mask, Relaxed);
    }

    unsafe fn after_fork(&self, in_child: bool) {
        let mask = self.mask_before_fork.load(Relaxed);
        // SAFETY: the caller's promise.
        unsafe { self.lock.after_fork(in_child) };
        kernel::replace_signal_mask(mask);
    }
}
