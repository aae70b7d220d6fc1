//! The thread that waits for `arcrt-heap take`.
//!
//! A signal handler would cut the program's `sleep` or `poll` short, and a socket is a descriptor
//! that the program may close. So a thread sleeps with every signal blocked, until one is queued for
//! it alone.

use super::own_thread::ThreadStack;
use crate::check::process::thread::Inside;
use crate::sys::thread::{self, ExitHook, handle, is_only_thread};
use arcrt_heap_graph::snapshot::request::{Request, SIGNAL, THREAD_NAME};
use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::ptr::{null, null_mut};
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU64, AtomicUsize};

/// Its `pthread_t`, or 0. Relaxed: the main thread reads it only if it wrote it.
static LISTENER: AtomicUsize = AtomicUsize::new(0);
/// Never freed. Relaxed: only `start` uses it, once in each process.
static STACK: AtomicPtr<ThreadStack> = AtomicPtr::new(null_mut());
/// A bit for each signal that the main thread allowed as it ended. Relaxed: set before
/// `MAY_BE_LEFT_ALONE`.
static ALLOWED_SIGNALS: AtomicU64 = AtomicU64::new(0);
/// Threads that are not the program's, such as an emulator's. Relaxed: set before the thread starts.
static FOREIGN_THREADS: AtomicU64 = AtomicU64::new(0);
/// SeqCst: `main_thread_ends` sets it before its signal, and `listen` reads it after each signal.
static MAY_BE_LEFT_ALONE: AtomicBool = AtomicBool::new(false);

static MAIN_THREAD_ENDS: ExitHook = ExitHook::new(main_thread_ends);

type Answer = fn(Request);

/// `is_child` says that the process has just come from a `fork`. If there is no room for a thread,
/// the program goes on without.
pub fn start(is_child: bool, answer: Answer) {
    // qemu-user aborts when the child of a process with several threads starts one.
    if is_child && FOREIGN_THREADS.load(Relaxed) > 0 {
        return LISTENER.store(0, Relaxed);
    }
    let foreign = if is_child || is_only_thread() { thread::count().saturating_sub(1) } else { 0 };
    FOREIGN_THREADS.store(foreign, Relaxed);
    // A child uses the stack of its parent's listener, unless an exit handler has forked on that.
    if STACK.load(Relaxed).is_null() || LISTENER.load(Relaxed) == handle() {
        let stack = ThreadStack::new().map(Box::new);
        STACK.store(stack.map_or(null_mut(), Box::into_raw), Relaxed);
    }
    let (mut all, mut before) = (MaybeUninit::uninit(), MaybeUninit::uninit());
    // SAFETY: each set is filled in before it is read, no thread is on the stack, and `listen` gets
    // the argument it expects.
    unsafe {
        let is_main = libc::gettid() == libc::getpid();
        MAY_BE_LEFT_ALONE.store(!is_main, SeqCst);
        libc::sigfillset(all.as_mut_ptr());
        libc::pthread_sigmask(libc::SIG_SETMASK, all.as_ptr(), before.as_mut_ptr());
        let stack = STACK.load(Relaxed).as_ref();
        let thread = stack.and_then(|stack| stack.spawn(listen, answer as *mut c_void));
        libc::pthread_sigmask(libc::SIG_SETMASK, before.as_ptr(), null_mut());
        LISTENER.store(thread.unwrap_or(0) as usize, Relaxed);
        if is_main {
            MAIN_THREAD_ENDS.arm();
        }
    }
}

extern "C-unwind" fn listen(answer: *mut c_void) -> *mut c_void {
    // It ends before this thread, if it is the last, runs the exit handlers.
    let _inside = Inside::enter();
    const PAUSE: libc::timespec = libc::timespec { tv_sec: 0, tv_nsec: 200_000_000 };
    let mut wanted = MaybeUninit::uninit();
    // SAFETY: `start` passed an `Answer`; the name is terminated; the set is emptied before use.
    let answer = unsafe {
        libc::prctl(libc::PR_SET_NAME, THREAD_NAME.as_ptr());
        libc::sigemptyset(wanted.as_mut_ptr());
        libc::sigaddset(wanted.as_mut_ptr(), SIGNAL);
        std::mem::transmute::<*mut c_void, Answer>(answer)
    };
    loop {
        // After `pthread_exit` in `main`, a process ends with its last thread, so we must not stay.
        let must_watch = MAY_BE_LEFT_ALONE.load(SeqCst);
        if must_watch && is_left_alone() {
            allow_signals();
            return null_mut();
        }
        let mut info = MaybeUninit::<libc::siginfo_t>::zeroed();
        // SAFETY: zero is a valid `siginfo_t`, and a queued signal has a value.
        let request = unsafe {
            let pause = if must_watch { &PAUSE } else { null() };
            libc::sigtimedwait(wanted.as_ptr(), info.as_mut_ptr(), pause);
            let info = info.assume_init();
            (info.si_code == libc::SI_QUEUE)
                .then(|| Request(info.si_value().sival_ptr.addr() as u64))
        };
        request.map(answer);
    }
}

extern "C" fn main_thread_ends(_: *mut c_void) {
    if let thread @ 1.. = LISTENER.load(Relaxed) {
        remember_signals();
        MAY_BE_LEFT_ALONE.store(true, SeqCst);
        // SAFETY: the thread is never joined or detached, so its handle stays valid.
        unsafe { libc::pthread_kill(thread as libc::pthread_t, SIGNAL) };
    }
}

fn remember_signals() {
    // SAFETY: zero is a valid set, which the first call fills in.
    let allowed = unsafe {
        let mut blocked = std::mem::zeroed();
        libc::pthread_sigmask(libc::SIG_BLOCK, null(), &mut blocked);
        (1..=64).filter(move |&it| it != SIGNAL && libc::sigismember(&blocked, it) == 0)
    };
    ALLOWED_SIGNALS.store(allowed.map(|signal| 1 << (signal - 1)).sum(), Relaxed);
}

/// The last thread runs the exit handlers, which Ctrl-C must be able to end.
fn allow_signals() {
    let signals = (1..=64).filter(|signal| ALLOWED_SIGNALS.load(Relaxed) >> (signal - 1) & 1 != 0);
    // SAFETY: zero is the empty set.
    unsafe {
        let mut allowed = std::mem::zeroed();
        signals.for_each(|signal| _ = libc::sigaddset(&mut allowed, signal));
        libc::pthread_sigmask(libc::SIG_UNBLOCK, &allowed, null_mut());
    }
}

/// A main thread that has ended is still counted, but has no working directory.
fn is_left_alone() -> bool {
    let has_main_ended = std::fs::read_link("/proc/self/cwd").is_err();
    has_main_ended && thread::count() <= FOREIGN_THREADS.load(Relaxed) + 2
}
