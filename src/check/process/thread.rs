//! What the checks keep in each thread's own storage.

use super::threads;
use crate::sys::arch::stack_pointer;
use crate::sys::stack;
use crate::sys::thread::ExitHook;
use crate::sys::tls::{ThreadState, thread_state};
use std::cell::Cell;
use std::ffi::c_int;
use std::ops::Range;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU32, compiler_fence};

pub use super::threads::is_alone;
pub use crate::sys::inside::Inside;

/// After this one, the numbers of threads begin again at 1.
pub const HIGHEST_NUMBER: u16 = (1 << 13) - 1;

pub struct Thread {
    /// Both are zero until the thread is enrolled.
    pub(super) stack_bottom: Cell<usize>,
    pub(super) stack_top: Cell<usize>,
    pub(super) signal_stack: Cell<usize>,
    /// Zero until the thread's first event.
    number: Cell<u16>,
    /// Its routine has ended, so an exit hook may never run again.
    is_ending: Cell<bool>,
    /// How many times its keys' destructors have been gone through.
    pub(super) destructor_rounds: Cell<u8>,
    /// Whether it has allocated an `NSAutoreleasePool`.
    pub uses_pool_objects: Cell<bool>,
}

// SAFETY: zero is valid for numbers and flags, and `Cell` is not `Sync`.
unsafe impl ThreadState for Thread {}

thread_state!(pub fn current() -> Thread = "arcrt_check_thread");

/// Relaxed: the numbers only label reports.
static NUMBERED: AtomicU32 = AtomicU32::new(0);

/// By their numbers. Relaxed: it only chooses advice.
static HAS_ENDED: [AtomicBool; HIGHEST_NUMBER as usize + 1] = [const { AtomicBool::new(false) }; _];

/// Whether the thread that has this number has yet to end.
pub fn is_running(number: u16) -> bool {
    !HAS_ENDED[usize::from(number)].load(Relaxed)
}

impl Thread {
    pub(super) fn set_ending(&self) {
        self.is_ending.set(true);
        HAS_ENDED[usize::from(self.number.get())].store(true, Relaxed);
    }

    /// Threads are numbered from 1, in the order of their first events.
    #[inline(always)]
    pub fn number(&self) -> u16 {
        if self.number.get() == 0 {
            self.begin();
        }
        self.number.get()
    }

    /// The thread's own stack, which is not the one that a coroutine runs on.
    #[inline(always)]
    pub fn stack(&self) -> Range<usize> {
        self.number();
        self.stack_bottom.get()..self.stack_top.get()
    }

    /// Whether the thread is on its own stack, and has that many bytes of it left.
    pub fn has_room(&self, bytes: usize) -> bool {
        let stack = self.stack();
        (stack.start + bytes..stack.end).contains(&stack_pointer())
    }

    #[cold]
    fn begin(&self) {
        let _undisturbed = Undisturbed::new();
        self.number.set((NUMBERED.fetch_add(1, Relaxed) % u32::from(HIGHEST_NUMBER)) as u16 + 1);
        HAS_ENDED[usize::from(self.number.get())].store(self.is_ending.get(), Relaxed);
        // The C library starts some threads by itself, as for a timer.
        if self.stack_top.get() == 0 {
            threads::enrol(stack::bounds().unwrap_or_default());
        }
    }
}

/// Thread state that is too large for the thread-local storage, which holds only a pointer to it.
pub struct Boxed<T>(Cell<Option<Box<T>>>);

// SAFETY: zero is `None`, and `Cell` is not `Sync`.
unsafe impl<T> ThreadState for Boxed<T> {}

impl<T: Default> Boxed<T> {
    /// `at_exit` must call `discard`. A signal handler that interrupts `work` gets a fresh value, and
    /// so does each call once that hook has run.
    #[inline(always)]
    pub fn with<R>(&self, at_exit: &ExitHook, work: impl FnOnce(&mut T) -> R) -> R {
        #[cold]
        #[inline(never)]
        fn make<T: Default>(at_exit: &ExitHook) -> (Box<T>, bool) {
            let _undisturbed = Undisturbed::new();
            let is_kept = !current().is_ending.get();
            if is_kept {
                at_exit.arm();
            }
            (Box::default(), is_kept)
        }
        let (mut value, is_kept) = self.0.take().map_or_else(|| make(at_exit), |it| (it, true));
        let result = work(&mut value);
        if is_kept {
            self.0.set(Some(value));
        }
        result
    }

    /// Like `with`, in less code. Absent if `with` would make a value.
    #[inline(always)]
    pub fn if_made<R>(&self, work: impl FnOnce(&mut T) -> Option<R>) -> Option<R> {
        let mut value = self.0.take()?;
        // The fences keep the work between the two stores, for a signal handler.
        compiler_fence(SeqCst);
        let result = work(&mut value);
        compiler_fence(SeqCst);
        if let Some(handlers) = self.0.replace(Some(value)) {
            std::hint::cold_path();
            drop(handlers);
        }
        result
    }

    pub fn discard(&self) {
        current().set_ending();
        self.0.set(None);
    }
}

/// While it lives, the checks may open files: a retain must neither change `errno` nor become a
/// cancellation point.
pub struct Undisturbed {
    errno: c_int,
    cancellation: c_int,
    _inside: Inside,
}

unsafe extern "C" {
    safe fn pthread_setcancelstate(state: c_int, previous: &mut c_int) -> c_int;
}

impl Undisturbed {
    pub fn new() -> Self {
        const PTHREAD_CANCEL_DISABLE: c_int = 1;
        // SAFETY: `errno` is this thread's own.
        let errno = unsafe { *libc::__errno_location() };
        let mut saved = Self { errno, cancellation: 0, _inside: Inside::enter() };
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
