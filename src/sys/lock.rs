//! The runtime's one kind of lock, for short sections that run no user code.
//!
//! Taking a free lock is one compare-exchange, and giving it up is a plain store. A waiter spins
//! for a moment and then sleeps. `startup::fork` lists every lock in the order in which they may
//! nest, and `lock_rules` holds a debug build to that.

use super::atomic::SpinMutex;
use super::lock_rules::Rank;
use super::sleepers::Sleepers;
use super::{kernel, sanitizer, thread};
use std::cell::UnsafeCell;
use std::ops::{Deref, DerefMut};

/// Not re-entrant. While the process has one thread it is not taken at all: no second thread can
/// appear under it, because starting one takes user code.
pub struct Lock<T> {
    raw: RawLock,
    rank: Rank,
    data: UnsafeCell<T>,
}

// SAFETY: the data is reached only through a guard, which one thread holds at a time.
unsafe impl<T: Send> Sync for Lock<T> {}

struct RawLock {
    mutex: SpinMutex<()>,
    sleepers: Sleepers,
}

impl RawLock {
    #[inline(always)]
    fn try_take(&self) -> Option<()> {
        self.mutex.try_lock().map(std::mem::forget)
    }

    #[inline(always)]
    fn take(&self) {
        if self.try_take().is_none() {
            self.wait();
        }
        sanitizer::acquire(self.address());
    }

    #[cold]
    #[inline(never)]
    extern "C" fn wait(&self) {
        let attempt = || if self.mutex.is_locked() { None } else { self.try_take() };
        kernel::amid_locks(|| self.sleepers.wait_for(attempt));
    }

    /// # Safety
    /// This thread must have taken the lock, and be done with its data.
    #[inline(always)]
    unsafe fn give_up(&self) {
        // SAFETY: the caller's promise.
        unsafe { self.mutex.force_unlock() };
        self.sleepers.wake_one();
    }

    fn address(&self) -> usize {
        std::ptr::from_ref(self).addr()
    }
}

pub struct Guard<'a, T> {
    lock: &'a Lock<T>,
    /// False for a lone thread, and for the second of a pair that is one lock.
    is_taken: bool,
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
        let raw = RawLock { mutex: SpinMutex::new(()), sleepers: Sleepers::new() };
        Self { raw, rank: Rank::new(), data: UnsafeCell::new(data) }
    }

    #[inline(always)]
    #[cfg_attr(debug_assertions, track_caller)]
    pub fn lock(&self) -> Guard<'_, T> {
        self.rank.enter();
        let is_taken = !thread::is_only_thread();
        if is_taken {
            self.raw.take();
        }
        Guard { lock: self, is_taken }
    }

    /// Takes this lock and `second`, the one at the lower address first.
    #[inline(always)]
    #[cfg_attr(debug_assertions, track_caller)]
    pub fn lock_with<'a>(&'a self, second: &'a Self) -> PairGuard<'a, T> {
        if second.raw.address() < self.raw.address() {
            let second = second.lock();
            return PairGuard { first: self.lock(), second };
        }
        let first = self.lock();
        let is_same = std::ptr::eq(self, second);
        PairGuard {
            first,
            second: if is_same { Guard { lock: self, is_taken: false } } else { second.lock() },
        }
    }

    /// Runs `body`, which must not unwind, under the lock if that takes neither a wait nor a call,
    /// so that a fast path needs no stack frame.
    #[inline(always)]
    #[cfg_attr(debug_assertions, track_caller)]
    pub fn if_free<R>(&self, body: impl FnOnce(&mut T) -> R) -> Option<R> {
        // Two copies of the body, so that a lone thread need not even work out which lock it is.
        if thread::is_only_thread() {
            // SAFETY: there is no other thread.
            return Some(unsafe { self.run(body) });
        }
        (!sanitizer::is_present()).then(|| self.raw.try_take())??;
        // SAFETY: the lock was taken above.
        unsafe {
            let result = self.run(body);
            self.raw.give_up();
            Some(result)
        }
    }

    /// # Safety
    /// This thread must have taken the lock, or be the only one.
    #[inline(always)]
    #[cfg_attr(debug_assertions, track_caller)]
    unsafe fn run<R>(&self, body: impl FnOnce(&mut T) -> R) -> R {
        self.rank.enter();
        // SAFETY: the caller's promise.
        let result = body(unsafe { &mut *self.data.get() });
        self.rank.leave();
        result
    }

    /// Takes the lock and keeps it across a `fork`.
    pub(super) fn hold(&self) {
        self.raw.take();
        self.rank.hold_for_fork();
    }

    /// Takes over the lock from `hold`.
    ///
    /// # Safety
    /// This thread must have called `hold`, and not this function since.
    pub(super) unsafe fn resume(&self, repair: impl FnOnce(&mut T)) {
        self.rank.resume_after_fork();
        repair(&mut Guard { lock: self, is_taken: true });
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
        self.lock.rank.leave();
        if self.is_taken {
            sanitizer::release(self.lock.raw.address());
            // SAFETY: this guard took the lock, and no borrow of the data outlives it.
            unsafe { self.lock.raw.give_up() };
        }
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
                assert!(locks[a].raw.mutex.is_locked() && locks[b].raw.mutex.is_locked());
                drop(pair);
                assert!(!locks.iter().any(|lock| lock.raw.mutex.is_locked()));
            }
        };
        // With one thread, locks are not taken.
        std::thread::scope(|scope| _ = scope.spawn(check_pairs));
    }
}
