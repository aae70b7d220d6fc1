//! A lock that a signal handler may take.
//!
//! Unlike the others, it is not held across a `fork`. That waits for `malloc`'s locks, and a handler may
//! have interrupted their holder. So during a `fork` each change is made on a copy, which one store then
//! puts in place, and the child has whole data wherever the other threads were.

use super::fork::ForkLock;
use super::kernel::{self, EVERY_SIGNAL};
use super::lock::Lock;
use std::mem::MaybeUninit;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicU32, AtomicU64, fence};

/// It is held only with signals blocked, so no handler can find its own thread inside. That costs
/// two system calls. No other lock may be taken under it, and `malloc` must not be called there.
pub struct SignalLock<T> {
    lock: Lock<Versions<T>>,
    /// The process that is forking, or zero. Relaxed: it is set under the lock, and to see it cleared
    /// late only costs a copy.
    forker: AtomicU32,
    /// Relaxed: the locks before this one keep other forks out.
    mask_before_fork: AtomicU64,
}

pub struct Versions<T> {
    /// Only the current one holds a value.
    both: [MaybeUninit<T>; 2],
    current: bool,
    is_forking: bool,
}

impl<T> std::ops::Deref for Versions<T> {
    type Target = T;

    fn deref(&self) -> &T {
        // SAFETY: it is the current one.
        unsafe { self.both[usize::from(self.current)].assume_init_ref() }
    }
}

impl<T: Clone> Versions<T> {
    /// A child that has this change also has the thread's earlier stores, and one that lacks it has
    /// none of the later ones.
    pub fn change(&mut self, change: impl FnOnce(&mut T)) {
        let (old, new) = (usize::from(self.current), usize::from(!self.current));
        if !self.is_forking {
            // SAFETY: it is the current one.
            return change(unsafe { self.both[old].assume_init_mut() });
        }
        let mut copy = T::clone(self);
        change(&mut copy);
        // SAFETY: the copy is in place before it is current, and the old one is never read again. The
        // partner of the fences is the kernel, which copies the process at any moment.
        unsafe {
            self.both[new].as_mut_ptr().write_volatile(copy);
            fence(SeqCst);
            (&raw mut self.current).write_volatile(!self.current);
            fence(SeqCst);
            self.both[old].assume_init_drop();
        }
    }
}

impl<T> SignalLock<T> {
    pub const fn new(data: T) -> Self {
        let both = [MaybeUninit::new(data), MaybeUninit::uninit()];
        Self {
            lock: Lock::new(Versions { both, current: false, is_forking: false }),
            forker: AtomicU32::new(0),
            mask_before_fork: AtomicU64::new(0),
        }
    }

    #[cfg_attr(debug_assertions, track_caller)]
    pub fn with<R>(&self, body: impl FnOnce(&mut Versions<T>) -> R) -> R {
        kernel::without_signals(|| {
            let mut versions = self.lock.lock();
            versions.is_forking = self.forker.load(Relaxed) != 0;
            body(&mut versions)
        })
    }
}

impl<T: Send> ForkLock for SignalLock<T> {
    fn before_fork(&self) {
        // A handler in the child must not come before `after_fork`.
        self.mask_before_fork.store(kernel::replace_signal_mask(EVERY_SIGNAL), Relaxed);
        self.lock.hold();
        self.forker.store(std::process::id(), Relaxed);
        // SAFETY: this thread holds the lock, and `hold` has given it its place in the order.
        unsafe { self.lock.resume(|_| ()) };
    }

    unsafe fn after_fork(&self, in_child: bool) {
        // The checks' copy of the process runs the parent's handler.
        if self.forker.swap(0, Relaxed) != std::process::id() || in_child {
            // SAFETY: no other thread has come along, and the data is whole at every moment.
            unsafe { self.lock.forget_holder() };
        }
        kernel::replace_signal_mask(self.mask_before_fork.load(Relaxed));
    }
}
