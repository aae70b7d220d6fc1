//! A table that a thread can still use while it holds every lock for a `fork`. The C library
//! allocates at that time, and so does the search before it copies the process.

use super::thread::Inside;
use crate::sys::arch::thread_pointer;
use crate::sys::fork::ForkLock;
use crate::sys::lock::Lock;
use std::cell::RefCell;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

pub struct Table<T> {
    lock: Lock<()>,
    /// The thread that holds the lock for a `fork`. Relaxed: a thread looks only for itself there.
    forker: AtomicUsize,
    data: RefCell<T>,
}

// SAFETY: only the thread that holds the lock reaches the data.
unsafe impl<T: Send> Sync for Table<T> {}

impl<T> Table<T> {
    pub const fn new(data: T) -> Self {
        Self { lock: Lock::new(()), forker: AtomicUsize::new(0), data: RefCell::new(data) }
    }

    #[inline]
    pub fn with<R>(&self, action: impl FnOnce(&mut T) -> R) -> R {
        let _inside = Inside::enter();
        let is_held = self.forker.load(Relaxed) == thread_pointer();
        let _guard = if is_held { None } else { Some(self.lock.lock()) };
        action(&mut self.data.borrow_mut())
    }
}

impl<T: Send> ForkLock for Table<T> {
    fn before_fork(&self) {
        self.lock.before_fork();
        self.forker.store(thread_pointer(), Relaxed);
    }

    unsafe fn after_fork(&self, in_child: bool) {
        self.forker.store(0, Relaxed);
        // SAFETY: the caller's promise.
        unsafe { self.lock.after_fork(in_child) }
    }
}
