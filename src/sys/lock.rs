//! The lock of the runtime's tables, for short sections that run no user code.
//!
//! Taking a free lock is one compare-exchange, or a plain store while the process has one thread.
//! Giving it up is a plain store. A waiter spins for a moment and then sleeps. `startup::fork` lists
//! every lock in the order in which they may nest, and `lock_rules` holds a debug build to that.

use super::atomic::LockWord;
use super::lock_rules::Rank;
use super::report::fatal;
use super::sleepers::Sleepers;
use super::{sanitizer, thread};
use std::cell::UnsafeCell;
use std::ops::{Deref, DerefMut};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// Not re-entrant. A lone thread that would wait for itself stops with a report.
// The word comes first, on the cache line of the data's first fields.
#[repr(C)]
pub struct Lock<T> {
    raw: RawLock,
    rank: Rank,
    /// Relaxed: only a lone thread sets it.
    fork_interrupted_holder: AtomicBool,
    data: UnsafeCell<T>,
}

// SAFETY: the data is reached only through a guard, of which there is one at a time.
unsafe impl<T: Send> Sync for Lock<T> {}

struct RawLock {
    word: LockWord,
    sleepers: Sleepers,
}

impl RawLock {
    // Not `inline(always)`, so that cold callers share one copy.
    #[cfg_attr(not(feature = "checked"), inline)]
    #[cfg_attr(feature = "checked", inline(always))]
    fn take(&self) {
        if thread::is_only_thread() && !self.word.is_taken() {
            return self.word.take_alone();
        }
        if sanitizer::is_present() || !self.word.try_take() {
            self.take_slowly();
        }
    }

    #[cold]
    #[inline(never)]
    extern "C" fn take_slowly(&self) {
        if thread::is_only_thread() {
            fatal!(
                "this thread would wait for ever for a lock of the runtime that it holds itself. A \
                 signal handler has probably made, or jumped out of, a call that is not safe there"
            );
        }
        let attempt = || (!self.word.is_taken() && self.word.try_take()).then_some(());
        self.sleepers.wait_for(attempt);
        sanitizer::acquire(self.address());
    }

    /// `give_up` in less code, for a caller that has a stack frame anyway.
    ///
    /// # Safety
    /// As for `give_up`.
    #[inline(always)]
    unsafe fn release(&self) {
        #[cold]
        #[inline(never)]
        extern "C" fn wake_one(sleepers: &Sleepers) {
            sleepers.wake_one();
        }
        sanitizer::release(self.address());
        self.word.give_up();
        if self.sleepers.may_have_any() {
            wake_one(&self.sleepers);
        }
    }

    /// # Safety
    /// This thread must have taken the lock, and be done with its data.
    #[inline(always)]
    unsafe fn give_up(&self) {
        self.word.give_up();
        self.sleepers.wake_one();
    }

    fn address(&self) -> usize {
        std::ptr::from_ref(self).addr()
    }
}

pub struct Guard<'a, T> {
    lock: &'a Lock<T>,
}

/// Two locks, which may be the same one.
pub struct PairGuard<'a, T> {
    first: Guard<'a, T>,
    second: Option<Guard<'a, T>>,
}

impl<T> Lock<T> {
    pub const fn new(data: T) -> Self {
        Self {
            raw: RawLock { word: LockWord::new(), sleepers: Sleepers::new() },
            rank: Rank::new(),
            fork_interrupted_holder: AtomicBool::new(false),
            data: UnsafeCell::new(data),
        }
    }

    #[inline(always)]
    #[cfg_attr(debug_assertions, track_caller)]
    pub fn lock(&self) -> Guard<'_, T> {
        self.rank.enter();
        self.raw.take();
        Guard { lock: self }
    }

    /// Takes this lock and `second`, the one at the lower address first.
    #[inline(always)]
    #[cfg_attr(debug_assertions, track_caller)]
    pub fn lock_with<'a>(&'a self, second: &'a Self) -> PairGuard<'a, T> {
        if second.raw.address() < self.raw.address() {
            let second = Some(second.lock());
            return PairGuard { first: self.lock(), second };
        }
        let first = self.lock();
        PairGuard {
            first,
            second: if std::ptr::eq(self, second) { None } else { Some(second.lock()) },
        }
    }

    /// Runs `body` under the lock if that takes neither a wait nor a call, so that a fast path needs
    /// no stack frame.
    ///
    /// # Safety
    /// A lone thread leaves the lock's word alone. So the caller must not hold the lock, and `body`
    /// must not take it, start a thread or unwind.
    #[inline(always)]
    #[cfg_attr(debug_assertions, track_caller)]
    pub unsafe fn if_free<R>(&self, body: impl FnOnce(&mut T) -> R) -> Option<R> {
        // Two copies of the body, so that a lone thread need not even work out which lock it is.
        if thread::is_only_thread() {
            // SAFETY: there is no other thread, and the caller vouches for this one.
            return Some(unsafe { self.run(body) });
        }
        if sanitizer::is_present() || !self.raw.word.try_take() {
            return None;
        }
        // SAFETY: the lock was taken above.
        unsafe {
            let result = self.run(body);
            self.raw.give_up();
            Some(result)
        }
    }

    /// # Safety
    /// Nothing else may use the data meanwhile.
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
        // A lone thread may fork in a signal handler. The code that this interrupted goes on in both
        // processes, and gives up its own lock.
        if thread::is_only_thread() && self.raw.word.is_taken() {
            self.fork_interrupted_holder.store(true, Relaxed);
        } else {
            self.raw.take();
        }
        self.rank.hold_for_fork();
    }

    /// Takes over the lock from `hold`.
    ///
    /// # Safety
    /// This thread must have called `hold`, and not this function since.
    pub(super) unsafe fn resume(&self, repair: impl FnOnce(&mut T)) {
        self.rank.resume_after_fork();
        if !self.fork_interrupted_holder.swap(false, Relaxed) {
            repair(&mut Guard { lock: self });
        }
    }

    /// For the child of a `fork` across which the lock was not held.
    ///
    /// # Safety
    /// The holder, if any, must be gone, and have left the data sound.
    pub(super) unsafe fn forget_holder(&self) {
        self.raw.word.give_up();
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
        self.second.as_mut().unwrap_or(&mut self.first)
    }
}

impl<T> Deref for Guard<'_, T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: the guard holds the lock.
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
        // SAFETY: this guard took the lock, and no borrow of the data outlives it.
        unsafe { self.lock.raw.release() };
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
        for (a, b) in [(0, 1), (1, 0), (1, 1)] {
            let mut pair = locks[a].lock_with(&locks[b]);
            assert_eq!((*pair.first(), *pair.second()), (a, b));
            assert!(locks[a].raw.word.is_taken() && locks[b].raw.word.is_taken());
            drop(pair);
            assert!(!locks.iter().any(|lock| lock.raw.word.is_taken()));
        }
    }
}
