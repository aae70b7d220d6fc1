//! How a thread sleeps until another has changed something, at almost no cost to that other.
//!
//! The waker makes its change with a plain store, and then reads a flag that sleepers raise. With
//! no fence between the two, it may miss a flag that is raised at that very moment, while the
//! sleeper misses the store. So the thread that raises the flag looks again after a while, by when
//! the store has long arrived. Those who find it raised rely on that thread, and need no timer.

use super::atomic::AtomicU32;
use super::kernel;
use spin::relax::{RelaxStrategy, Spin};
use std::sync::atomic::Ordering::{AcqRel, Relaxed, SeqCst};
use std::sync::atomic::compiler_fence;
use std::time::Duration;

const SPINS: usize = 40;
const SECOND_LOOK: Duration = Duration::from_millis(10);

/// A futex word: 1 if a thread may be asleep that no other is on its way to wake.
pub struct Sleepers(AtomicU32);

impl Sleepers {
    pub const fn new() -> Self {
        Self(AtomicU32::new(0))
    }

    /// Returns the first success of `attempt`. It never yields: that costs a whole turn of every
    /// other runnable thread, and so starves the waiter.
    pub fn wait_for<T>(&self, mut attempt: impl FnMut() -> Option<T>) -> T {
        if let Some(result) = spin(&mut attempt) {
            return result;
        }
        let mut owes_second_look = false;
        loop {
            // Raised even if the attempt then succeeds, since `wake_one` may have left others.
            // AcqRel: pairs with `lower`, so the attempt sees the change of whoever lowered it.
            owes_second_look |= self.0.swap(1, AcqRel) == 0;
            if let Some(result) = spin(&mut attempt) {
                return result;
            }
            owes_second_look &=
                kernel::wait_at_most(&self.0, 1, owes_second_look.then_some(SECOND_LOOK));
        }
    }

    /// For after a change that only one thread can profit by. That thread must call this in turn.
    /// It makes no function call, so a fast path needs no stack frame for it.
    #[inline(always)]
    pub fn wake_one(&self) {
        if self.lower() {
            kernel::wake_one(&self.0);
        }
    }

    #[inline(always)]
    pub fn wake_all(&self) {
        if self.lower() {
            kernel::wake_all(&self.0);
        }
    }

    #[inline(always)]
    pub fn may_have_any(&self) -> bool {
        // Keeps the caller's store ahead of the load, as far as the compiler goes.
        compiler_fence(SeqCst);
        // Relaxed: see the top of the file.
        self.0.load(Relaxed) != 0
    }

    #[inline(always)]
    fn lower(&self) -> bool {
        if !self.may_have_any() {
            return false;
        }
        std::hint::cold_path();
        // AcqRel: pairs with `wait_for`.
        self.0.compare_exchange(1, 0, AcqRel, Relaxed).is_ok()
    }
}

fn spin<T>(attempt: &mut impl FnMut() -> Option<T>) -> Option<T> {
    (0..SPINS).find_map(|_| {
        Spin::relax();
        attempt()
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::sync::atomic::{AtomicBool, AtomicUsize};

    #[test]
    fn a_change_whose_waker_missed_the_flag_is_still_seen() {
        let mut attempts = 0;
        Sleepers::new().wait_for(|| {
            attempts += 1;
            (attempts > 2 * SPINS).then_some(())
        });
    }

    #[test]
    fn sleepers_do_not_poll() {
        const THREADS: usize = 8;
        let (sleepers, is_open, attempts) =
            (Sleepers::new(), AtomicBool::new(false), AtomicUsize::new(0));
        let attempt = || {
            attempts.fetch_add(1, SeqCst);
            is_open.load(SeqCst).then_some(())
        };
        std::thread::scope(|scope| {
            (0..THREADS).for_each(|_| drop(scope.spawn(|| sleepers.wait_for(attempt))));
            std::thread::sleep(20 * SECOND_LOOK);
            is_open.store(true, SeqCst);
            sleepers.wake_all();
        });
        assert!(attempts.into_inner() <= THREADS * 3 * SPINS);
    }
}
