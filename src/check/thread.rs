//! What the checks keep for each thread.

use super::stack::{Depth, Stack};
use crate::sys::thread::stack_bounds;
use crate::sys::tls::{ThreadState, thread_state};
use std::cell::Cell;
use std::ffi::c_int;
use std::sync::atomic::{AtomicU16, Ordering::Relaxed};

const LARGEST_STACK: usize = 1 << 30;

pub struct Thread {
    stack_bottom: Cell<usize>,
    stack_top: Cell<usize>,
    /// Zero until the thread's first event.
    number: Cell<u16>,
    /// Whether it has allocated an `NSAutoreleasePool`.
    pub uses_pool_objects: Cell<bool>,
    /// Where the retains of the block copy that is under way are listed; see `leaks::captures`.
    pub captures: Cell<*mut Vec<usize>>,
}

// SAFETY: zero is valid for numbers, flags and pointers, and `Cell` is not `Sync`.
unsafe impl ThreadState for Thread {}

thread_state!(pub fn current() -> Thread = "arcrt_check_thread");

impl Thread {
    /// Threads are numbered from 1, in the order in which they first touch an object.
    #[inline(always)]
    pub fn number(&self) -> u16 {
        if self.number.get() == 0 {
            self.enrol();
        }
        self.number.get()
    }

    /// Absent while the thread runs on another stack, such as a coroutine's.
    #[inline(always)]
    pub fn top_of_stack_holding(&self, address: usize) -> Option<usize> {
        self.number();
        let top = self.stack_top.get();
        (self.stack_bottom.get()..top).contains(&address).then_some(top)
    }

    #[cold]
    fn enrol(&self) {
        static ENROLLED: AtomicU16 = AtomicU16::new(0);
        let _undisturbed = Undisturbed::new();
        // Relaxed: the numbers only label reports, so they may also wrap around.
        self.number.set(ENROLLED.fetch_add(1, Relaxed).wrapping_add(1).max(1));
        let bounds = stack_bounds().unwrap_or_default();
        // Under `ulimit -s unlimited` the main thread's bounds take in the heap's room to grow.
        self.stack_bottom.set(bounds.start.max(bounds.end.saturating_sub(LARGEST_STACK)));
        self.stack_top.set(bounds.end);
    }
}

/// While it lives, the checks may open files: a retain must neither change `errno` nor become a
/// cancellation point.
pub struct Undisturbed {
    errno: c_int,
    cancellation: c_int,
}

unsafe extern "C" {
    safe fn pthread_setcancelstate(state: c_int, previous: &mut c_int) -> c_int;
}

impl Undisturbed {
    pub fn new() -> Self {
        const PTHREAD_CANCEL_DISABLE: c_int = 1;
        // SAFETY: `errno` is this thread's own.
        let mut saved = Self { errno: unsafe { *libc::__errno_location() }, cancellation: 0 };
        pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &mut saved.cancellation);
        saved
    }
}

impl Drop for Undisturbed {
    fn drop(&mut self) {
        pthread_setcancelstate(self.cancellation, &mut 0);
        // SAFETY: as in `new`.
        unsafe { *libc::__errno_location() = self.errno };
    }
}

/// Where a thread was when something happened.
#[derive(Clone, Copy, Default)]
#[repr(Rust, packed(2))]
pub struct Moment {
    pub stack: Stack,
    pub thread: u16,
}

impl Moment {
    #[inline(always)]
    pub fn now(depth: Depth) -> Self {
        Self { stack: Stack::capture(depth), thread: current().number() }
    }

    #[inline(never)]
    pub fn now_in_full() -> Self {
        Self::now(Depth::Full)
    }
}
