//! The runtime's one kind of lock, for short sections that run no user code.
//!
//! `startup::fork` lists every lock in the order in which they may nest.

use super::atomic::{SpinMutex, SpinMutexGuard};
use super::{kernel, sanitizer, thread};
use std::cell::UnsafeCell;
use std::ops::{Deref, DerefMut};
use std::time::Duration;

/// Not re-entrant. While the process has one thread it is not taken at all: no second thread can
/// appear under it, because starting one takes user code.
pub struct Lock<T> {
    raw: SpinMutex<()>,
    data: UnsafeCell<T>,
}

// SAFETY: the data is reached only through a guard, which one thread holds at a time.
unsafe impl<T: Send> Sync for Lock<T> {}

pub struct Guard<'a, T> {
    lock: &'a Lock<T>,
    held: Option<SpinMutexGuard<'a, ()>>,
}

/// Two locks, which may be the same one.
///
/// The second guard is not an `Option`: the optimiser may test the fields of an absent one before
/// its tag, and valgrind reports that in the user's program.
pub struct PairGuard<'a, T> {
    first: Guard<'a, T>,
    second: Guard<'a, T>,
}

impl<T> Lock<T> {
    pub const fn new(data: T) -> Self {
        Self { raw: SpinMutex::new(()), data: UnsafeCell::new(data) }
    }

    #[inline(always)]
    pub fn lock(&self) -> Guard<'_, T> {
        let held = (!thread::is_only_thread()).then(|| self.acquire());
        Guard { lock: self, held }
    }

    /// Takes this lock and `second`, the one at the lower address first.
    #[inline(always)]
    pub fn lock_with<'a>(&'a self, second: &'a Self) -> PairGuard<'a, T> {
        if second.address() < self.address() {
            let second = second.lock();
            return PairGuard { first: self.lock(), second };
        }
        let first = self.lock();
        let is_same = std::ptr::eq(self, second);
        PairGuard {
            first,
            second: if is_same { Guard { lock: self, held: None } } else { second.lock() },
        }
    }

    /// Runs `body` under the lock if that takes neither a wait nor a call, so that a fast path
    /// needs no stack frame.
    #[inline(always)]
    pub fn if_free<R>(&self, body: impl FnOnce(&mut T) -> R) -> Option<R> {
        let _held = match thread::is_only_thread() {
            true => None,
            false if sanitizer::is_present() => return None,
            false => Some(self.raw.try_lock()?),
        };
        // SAFETY: the lock is held, or this thread is the only one.
        Some(body(unsafe { &mut *self.data.get() }))
    }

    #[inline(always)]
    fn acquire(&self) -> SpinMutexGuard<'_, ()> {
        let held = self.raw.try_lock().unwrap_or_else(|| wait_for(&self.raw));
        sanitizer::acquire(self.address());
        held
    }

    fn address(&self) -> usize {
        std::ptr::from_ref(self).addr()
    }

    /// Takes the lock and keeps it across a `fork`.
    pub(super) fn hold(&self) {
        std::mem::forget(self.acquire());
    }

    /// Takes over the lock from `hold`.
    ///
    /// # Safety
    /// This thread must have called `hold`, and not this function since.
    pub(super) unsafe fn resume(&self, repair: impl FnOnce(&mut T)) {
        // SAFETY: this thread holds the lock, and `hold` left no guard behind.
        unsafe {
            repair(&mut *self.data.get());
            sanitizer::release(self.address());
            self.raw.force_unlock();
        }
    }
}

#[cold]
#[inline(never)]
fn wait_for(raw: &SpinMutex<()>) -> SpinMutexGuard<'_, ()> {
    let mut backoff = Backoff::default();
    loop {
        backoff.pause();
        if !raw.is_locked()
            && let Some(held) = raw.try_lock()
        {
            return held;
        }
    }
}

impl<'a, T> Guard<'a, T> {
    /// Gives up the lock, and returns it for later.
    pub fn unlock(self) -> &'a Lock<T> {
        self.lock
    }
}

// Each borrows the whole pair, since both guards may lead to the same data.
impl<T> PairGuard<'_, T> {
    #[inline(always)]
    pub fn first(&mut self) -> &mut T {
        &mut self.first
    }

    #[inline(always)]
    pub fn second(&mut self) -> &mut T {
        &mut self.second
    }
}

impl<T> Deref for Guard<'_, T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: the guard holds the lock, or its thread is the only one.
        unsafe { &*self.lock.data.get() }
    }
}

impl<T> DerefMut for Guard<'_, T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: as in `deref`.
        unsafe { &mut *self.lock.data.get() }
    }
}

impl<T> Drop for Guard<'_, T> {
    #[inline(always)]
    fn drop(&mut self) {
        if self.held.is_some() {
            sanitizer::release(self.lock.address());
        }
    }
}

/// Waits for another thread: spins for a moment, then sleeps so that a holder that lost its CPU
/// gets one back, and so on. It never yields: that costs a whole turn of every other runnable
/// thread, and so starves the waiter.
#[derive(Default)]
pub struct Backoff {
    spins: u32,
}

impl Backoff {
    const SPINS: u32 = 40;
    const SLEEP: Duration = Duration::from_micros(50);

    pub fn pause(&mut self) {
        self.spins += 1;
        if self.spins <= Self::SPINS {
            return std::hint::spin_loop();
        }
        self.spins = 0;
        kernel::sleep(Self::SLEEP);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn threads_take_turns() {
        let counter = Lock::new(0u32);
        std::thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| {
                    for _ in 0..2_000 {
                        let mut value = counter.lock();
                        let seen = *value;
                        if seen.is_multiple_of(64) {
                            std::thread::yield_now();
                        }
                        *value = seen + 1;
                    }
                });
            }
        });
        assert_eq!(*counter.lock(), 8_000);
    }

    #[test]
    fn a_pair_is_held_in_either_order_and_may_be_one_lock() {
        let locks = [Lock::new(0), Lock::new(1)];
        let check_pairs = || {
            for (a, b) in [(0, 1), (1, 0), (1, 1)] {
                let mut pair = locks[a].lock_with(&locks[b]);
                assert_eq!((*pair.first(), *pair.second()), (a, b));
                assert!(locks[a].raw.is_locked() && locks[b].raw.is_locked());
                drop(pair);
                assert!(!locks.iter().any(|lock| lock.raw.is_locked()));
            }
        };
        // With one thread, locks are not taken.
        std::thread::scope(|scope| _ = scope.spawn(check_pairs));
    }
}
