//! How a lock is carried across `fork`.

use super::lock::Lock;

/// Data under a lock that the fork handlers hold.
pub trait Forkable {
    /// Runs in the child: drops whatever belonged to the threads that did not come along.
    fn forget_other_threads(&mut self) {}
}

impl Forkable for () {}

pub trait ForkLock: Sync {
    fn before_fork(&self);

    /// # Safety
    /// Must pair with a call of `before_fork` on this thread.
    unsafe fn after_fork(&self, in_child: bool);
}

// Never inlined, or the fork handlers would be unrolled into a copy for each lock.
impl<T: Forkable + Send> ForkLock for Lock<T> {
    #[inline(never)]
    fn before_fork(&self) {
        self.hold();
    }

    #[inline(never)]
    unsafe fn after_fork(&self, in_child: bool) {
        let repair = |data: &mut T| {
            if in_child {
                data.forget_other_threads();
            }
        };
        // SAFETY: `before_fork` called `hold`.
        unsafe { self.resume(repair) }
    }
}

#[cfg(all(test, debug_assertions, not(feature = "loom")))]
mod tests {
    use super::*;
    use crate::sys::lock_rules::before_user_code;

    fn two_in_order() -> [Lock<()>; 2] {
        let locks = [Lock::new(()), Lock::new(())];
        locks.iter().for_each(Lock::before_fork);
        // SAFETY: each was held just above.
        locks.iter().for_each(|lock| unsafe { lock.after_fork(false) });
        locks
    }

    #[test]
    fn locks_nest_in_order_and_end_in_any() {
        let [first, second] = &two_in_order();
        drop((first.lock(), second.lock()));
        drop(second.lock_with(first));
        before_user_code();
    }

    #[test]
    #[should_panic = "comes before"]
    fn the_wrong_order_is_caught() {
        let [first, second] = &two_in_order();
        drop((second.lock(), first.lock()));
    }

    #[test]
    #[should_panic = "already held"]
    fn re_entry_is_caught() {
        let lock = Lock::new(());
        drop((lock.lock(), lock.lock()));
    }

    #[test]
    #[should_panic = "user code would run"]
    fn user_code_under_a_lock_is_caught() {
        let lock = Lock::new(());
        let _held = lock.lock();
        before_user_code();
    }
}

pub type Handler = Option<unsafe extern "C" fn()>;

/// Like `pthread_atfork`. That would name this library as the handlers' owner, and so drop them during
/// `exit`, while other threads and later exit handlers may still fork.
///
/// # Safety
/// The handlers must be sound at the times when glibc calls them.
pub unsafe fn register(before: Handler, in_parent: Handler, in_child: Handler) {
    unsafe extern "C" {
        fn __register_atfork(before: Handler, parent: Handler, child: Handler, owner: usize)
        -> i32;
    }
    // SAFETY: the caller's promise, and we are never unloaded.
    unsafe { __register_atfork(before, in_parent, in_child, 0) };
}

impl<const N: usize> ForkLock for [&dyn ForkLock; N] {
    fn before_fork(&self) {
        self.iter().for_each(|lock| lock.before_fork());
    }

    unsafe fn after_fork(&self, in_child: bool) {
        // SAFETY: `before_fork` reached each of them.
        self.iter().rev().for_each(|lock| unsafe { lock.after_fork(in_child) });
    }
}
