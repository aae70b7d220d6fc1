//! What the checks keep for each thread.

use crate::sys::stack;
use crate::sys::thread::{self, ExitHook, is_only_thread};
use crate::sys::tls::{ThreadState, thread_state};
use std::cell::Cell;
use std::ffi::c_int;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, Ordering::Relaxed};

const LARGEST_STACK: usize = 1 << 30;
/// After this one, the numbers of threads begin again at 1.
pub const HIGHEST_NUMBER: u16 = (1 << 13) - 1;

pub struct Thread {
    stack_bottom: Cell<usize>,
    stack_top: Cell<usize>,
    /// Zero until the thread's first event.
    number: Cell<u16>,
    calls_alone: Cell<u8>,
    /// Whether it has allocated an `NSAutoreleasePool`.
    pub uses_pool_objects: Cell<bool>,
}

// SAFETY: zero is valid for numbers and flags, and `Cell` is not `Sync`.
unsafe impl ThreadState for Thread {}

thread_state!(pub fn current() -> Thread = "arcrt_check_thread");

/// Relaxed, all three: the numbers only label reports, and a thread that is seen late misses one
/// look for races.
static ENROLLED: AtomicU32 = AtomicU32::new(0);
/// The runtime's own threads and an emulator's are among these.
static THREADS_AT_START: AtomicU64 = AtomicU64::new(0);
static HAS_COMPANY: AtomicBool = AtomicBool::new(false);

fn count_threads() -> u64 {
    let _undisturbed = Undisturbed::new();
    thread::count()
}

/// Threads that `start` makes are not taken for the program's.
pub fn leave_out_of_company(start: impl FnOnce()) {
    HAS_COMPANY.store(!is_only_thread(), Relaxed);
    start();
    THREADS_AT_START.store(count_threads(), Relaxed);
}

/// Whether the program certainly has one thread just now.
pub fn is_surely_alone() -> bool {
    let own = if HAS_COMPANY.load(Relaxed) { 1 } else { THREADS_AT_START.load(Relaxed) };
    is_only_thread() || (1..=own).contains(&count_threads())
}

/// Whether more than one thread has touched an object.
#[inline(always)]
pub fn have_several_enrolled() -> bool {
    ENROLLED.load(Relaxed) > 1
}

/// Whether the program seems to have one thread. One that has yet to touch an object is noticed
/// within 256 calls.
#[inline(always)]
pub fn is_alone() -> bool {
    let thread = current();
    thread.number();
    if have_several_enrolled() || HAS_COMPANY.load(Relaxed) {
        return false;
    }
    let calls = thread.calls_alone.get();
    thread.calls_alone.set(calls.wrapping_add(1));
    if calls == 0 && !is_only_thread() && count_threads() > THREADS_AT_START.load(Relaxed) {
        HAS_COMPANY.store(true, Relaxed);
        return false;
    }
    true
}

/// By their numbers. Relaxed: it only chooses advice.
static HAS_ENDED: [AtomicBool; HIGHEST_NUMBER as usize + 1] = [const { AtomicBool::new(false) }; _];

/// Whether the thread that has this number has yet to end.
pub fn is_running(number: u16) -> bool {
    !HAS_ENDED[usize::from(number)].load(Relaxed)
}

impl Thread {
    pub fn set_ended(&self, has_ended: bool) {
        HAS_ENDED[usize::from(self.number.get())].store(has_ended, Relaxed);
    }

    /// Threads are numbered from 1, in the order in which they first touch an object.
    #[inline(always)]
    pub fn number(&self) -> u16 {
        if self.number.get() == 0 {
            self.enrol();
        }
        self.number.get()
    }

    /// The thread's own stack, which is not the one that a coroutine runs on.
    #[inline(always)]
    pub fn stack(&self) -> Range<usize> {
        self.number();
        self.stack_bottom.get()..self.stack_top.get()
    }

    #[cold]
    fn enrol(&self) {
        let _undisturbed = Undisturbed::new();
        let earlier = ENROLLED.fetch_add(1, Relaxed);
        self.number.set((earlier % u32::from(HIGHEST_NUMBER)) as u16 + 1);
        self.set_ended(false);
        let bounds = stack::bounds().unwrap_or_default();
        // Under `ulimit -s unlimited` the main thread's bounds take in the heap's room to grow.
        self.stack_bottom.set(bounds.start.max(bounds.end.saturating_sub(LARGEST_STACK)));
        self.stack_top.set(bounds.end);
    }
}

/// Thread state that is too large for the thread-local storage, which holds only a pointer to it.
pub struct Boxed<T>(Cell<Option<Box<T>>>);

// SAFETY: zero is `None`, and `Cell` is not `Sync`.
unsafe impl<T> ThreadState for Boxed<T> {}

impl<T: Default> Boxed<T> {
    /// `at_exit` must call `discard`. A signal handler that interrupts `work` gets a fresh value.
    #[inline(always)]
    pub fn with<R>(&self, at_exit: &ExitHook, work: impl FnOnce(&mut T) -> R) -> R {
        #[cold]
        #[inline(never)]
        fn make<T: Default>(at_exit: &ExitHook) -> Box<T> {
            at_exit.arm();
            Box::default()
        }
        let mut value = self.0.take().unwrap_or_else(|| make(at_exit));
        let result = work(&mut value);
        self.0.set(Some(value));
        result
    }

    pub fn discard(&self) {
        self.0.set(None);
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
