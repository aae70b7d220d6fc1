//! A pool for each turn of an event loop. A thread's loops form a stack, and only the innermost
//! may turn or exit, since draining an outer pool would take the inner ones with it.

use crate::memory::pool::{self, Token};
use crate::sys::report::fatal;
use crate::sys::tls::{ThreadState, thread_state};
use std::cell::Cell;
use std::mem::ManuallyDrop;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Names one run of a loop. No number is used twice, so a stale handle is always recognised.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Handle(pub u64);

// Relaxed: the numbers need only be distinct, and a handle reaches another thread only through
// the program's own synchronisation.
static NEXT_HANDLE: AtomicU64 = AtomicU64::new(1);

struct Run {
    handle: Handle,
    /// Absent while it is being drained.
    pool: Option<Token>,
    outer: Option<Box<Run>>,
}

struct Runs {
    innermost: Cell<ManuallyDrop<Option<Box<Run>>>>,
}

// SAFETY: all zeros is `None`, and `Cell` is not `Sync`.
unsafe impl ThreadState for Runs {}

thread_state!(fn runs() -> Runs = "arcrt_thread_event_loops");

/// Lends out this thread's stack of runs. `body` must run no user code.
fn with_innermost<R>(body: impl FnOnce(&mut Option<Box<Run>>) -> R) -> R {
    let mut innermost = runs().innermost.take();
    let result = body(&mut innermost);
    runs().innermost.set(innermost);
    result
}

pub fn enter() -> Handle {
    let (handle, pool) = (Handle(NEXT_HANDLE.fetch_add(1, Relaxed)), Some(pool::push()));
    with_innermost(|innermost| {
        *innermost = Some(Box::new(Run { handle, pool, outer: innermost.take() }));
    });
    handle
}

pub fn current() -> Option<Handle> {
    with_innermost(|innermost| innermost.as_ref().map(|run| run.handle))
}

pub fn turn(handle: Handle) {
    drain(handle, "arcrt_loop_turn");
    set_pool(handle, pool::push());
}

pub fn exit(handle: Handle) {
    drain(handle, "arcrt_loop_exit");
    with_innermost(|innermost| *innermost = innermost.take().and_then(|run| run.outer));
}

fn set_pool(handle: Handle, pool: Token) {
    with_innermost(|innermost| {
        let mut next = innermost.as_deref_mut();
        while let Some(run) = next {
            if run.handle == handle {
                run.pool = Some(pool);
                break;
            }
            next = run.outer.as_deref_mut();
        }
    });
}

/// Pops the loop's pool, and leaves it the innermost loop.
fn drain(handle: Handle, call: &str) {
    /// A `dealloc` that throws leaves the pool in place, for the loop's next call to finish.
    struct KeepPool(Handle, Token);
    impl Drop for KeepPool {
        fn drop(&mut self) {
            set_pool(self.0, self.1);
        }
    }

    let number = handle.0;
    let Some(token) =
        with_innermost(|innermost| require_innermost(innermost, handle, call).pool.take())
    else {
        fatal!(
            "{call}({number}) is out of order: that loop's pool is being drained. A dealloc must \
             not turn or exit the loop that is releasing its object"
        );
    };
    if !pool::is_open(token) {
        fatal!(
            "{call}({number}) is out of order: that loop's pool has already been popped. A pool \
             that was open at arcrt_loop_enter must stay open until arcrt_loop_exit"
        );
    }
    let on_exception = KeepPool(handle, token);
    pool::pop(token);
    std::mem::forget(on_exception);
    with_innermost(|innermost| _ = require_innermost(innermost, handle, call));
}

fn require_innermost<'a>(
    innermost: &'a mut Option<Box<Run>>,
    handle: Handle,
    call: &str,
) -> &'a mut Run {
    match innermost {
        Some(run) => {
            if run.handle != handle {
                refuse(Some(run), handle, call);
            }
            run
        }
        None => refuse(None, handle, call),
    }
}

#[cold]
fn refuse(innermost: Option<&Run>, handle: Handle, call: &str) -> ! {
    let number = handle.0;
    let mut entered = std::iter::successors(innermost, |run| run.outer.as_deref());
    if let Some(inner) = innermost
        && entered.any(|run| run.handle == handle)
    {
        fatal!(
            "{call}({number}) is out of order: loop {} was entered inside it and has not exited. \
             Call arcrt_loop_exit for the inner loop first, even when an exception leaves it",
            inner.handle.0
        );
    } else if (1..NEXT_HANDLE.load(Relaxed)).contains(&number) {
        fatal!(
            "{call}({number}) is out of order: that loop has already exited, or was entered on \
             another thread"
        );
    } else {
        fatal!("{call}({number}) is out of order: arcrt_loop_enter never returned that handle");
    }
}
