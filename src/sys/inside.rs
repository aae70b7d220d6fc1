//! Whether a thread is inside the checks or the allocator, and so may hold their locks. What it asks of
//! `malloc` or `mmap` then is not the program's doing, and what a signal handler does then goes
//! unrecorded.

use super::kernel::{self, SignalMask};
use super::tls::{ThreadState, thread_state};
use std::cell::Cell;
use std::sync::atomic::{Ordering::SeqCst, compiler_fence};

struct State {
    depth: Cell<usize>,
    /// The only signals not to block once the depth is zero. Zero if the mask is to stay as it is.
    to_allow: Cell<SignalMask>,
    /// A handler of the program's is running above the checks, or has jumped out of them.
    is_interrupted: Cell<bool>,
}

// SAFETY: zero is valid for each field, and `Cell` is not `Sync`.
unsafe impl ThreadState for State {}

thread_state!(fn state() -> State = "arcrt_inside");

#[inline(always)]
fn depth() -> &'static Cell<usize> {
    &state().depth
}

/// The thread is inside for as long as one lives.
pub struct Inside {
    pub is_nested: bool,
}

impl Inside {
    #[inline(always)]
    pub fn enter() -> Self {
        let is_nested = depth().replace(depth().get() + 1) > 0;
        // With the fence in `drop`, it keeps the work between the two stores, for a signal handler.
        compiler_fence(SeqCst);
        Self { is_nested }
    }

    /// Absent if the thread is inside already.
    #[inline(always)]
    pub fn enter_first() -> Option<Self> {
        (!Self::is_active()).then(Self::enter)
    }

    #[inline(always)]
    pub fn is_active() -> bool {
        depth().get() > 0
    }

    /// Takes over from one that was forgotten on this thread.
    pub fn resume() -> Self {
        Self { is_nested: depth().get() > 1 }
    }

    /// Runs a handler of the program's, which may never come back.
    pub fn interrupt(handler: impl FnOnce()) {
        let was_interrupted = state().is_interrupted.replace(Self::is_active());
        handler();
        state().is_interrupted.set(was_interrupted);
    }

    /// Whether the thread is inside, and will soon leave.
    pub fn is_sure_to_end() -> bool {
        Self::is_active() && !state().is_interrupted.get()
    }

    /// For a signal handler that has interrupted one.
    pub fn set_mask_on_leaving(mask: SignalMask) {
        // Never zero, since `SIGKILL` is in no mask.
        state().to_allow.set(!mask);
    }
}

impl Drop for Inside {
    #[inline(always)]
    fn drop(&mut self) {
        #[cold]
        #[inline(never)]
        fn allow_signals() {
            if !Inside::is_active() {
                kernel::replace_signal_mask(!state().to_allow.take());
            }
        }
        compiler_fence(SeqCst);
        depth().update(|depth| depth - 1);
        // A signal that comes after that store is not put off, so this load misses none.
        compiler_fence(SeqCst);
        if state().to_allow.get() != 0 {
            allow_signals();
        }
    }
}
