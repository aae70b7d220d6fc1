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

impl<T: Forkable + Send> ForkLock for Lock<T> {
    fn before_fork(&self) {
        self.hold();
    }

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
