//! The right to write to the caches, which one thread has at a time.
//!
//! It is not a `Lock`, for two reasons. It is taken even while the process has one thread, so that
//! a signal handler can tell that it has interrupted a write. And a lookup never waits for it, but
//! goes uncached. Only a thread that has the class lock waits, so there is at most one waiter.

use super::memory::Recycler;
use crate::sys::fork::ForkLock;
use crate::sys::{kernel, thread};
use std::cell::UnsafeCell;
use std::ops::{Deref, DerefMut};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicBool, compiler_fence};
use std::time::Duration;

/// About as long as a search and a fill take.
const SPINS: usize = 40;
const NAP: Duration = Duration::from_micros(50);

pub static GATE: Gate = Gate {
    is_taken: AtomicBool::new(false),
    fork_interrupted_holder: AtomicBool::new(false),
    memory: UnsafeCell::new(Recycler::new()),
};

pub struct Gate {
    is_taken: AtomicBool,
    /// Relaxed: only a lone thread sets it.
    fork_interrupted_holder: AtomicBool,
    memory: UnsafeCell<Recycler>,
}

// SAFETY: the memory is reached only through a pass, which one thread holds at a time.
unsafe impl Sync for Gate {}

pub struct Pass(&'static Gate);

impl Gate {
    #[inline(always)]
    fn take(&self) -> bool {
        // A handler that comes between the load and the store leaves the gate as it found it.
        // Relaxed: there is no other thread. The fence keeps the writes after the store.
        if thread::is_only_thread() {
            let was_taken = self.is_taken.load(Relaxed);
            self.is_taken.store(true, Relaxed);
            compiler_fence(SeqCst);
            return !was_taken;
        }
        (0..SPINS).any(|_| {
            // Acquire: pairs with `open`.
            let is_ours = !self.is_taken.load(Relaxed) && !self.is_taken.swap(true, Acquire);
            if !is_ours {
                std::hint::spin_loop();
            }
            is_ours
        })
    }

    #[inline(always)]
    fn wait_and_take(&self) {
        while !self.take() {
            kernel::sleep(NAP);
        }
    }

    #[inline]
    fn open(&self) {
        // Release: pairs with `take`.
        self.is_taken.store(false, Release);
    }

    /// Absent if the holder, which may be this very thread, is not done in a moment.
    pub fn try_enter(&'static self) -> Option<Pass> {
        self.take().then(|| Pass(self))
    }

    /// For a holder of the class lock.
    pub fn enter(&'static self) -> Pass {
        // A signal handler may not come here. So a lone thread finds the gate taken only if one has
        // jumped out of a write, which will never end.
        if thread::is_only_thread() {
            self.take();
        } else {
            self.wait_and_take();
        }
        Pass(self)
    }
}

impl ForkLock for Gate {
    fn before_fork(&self) {
        // A lone thread may fork in a signal handler. A write that this interrupted goes on in both
        // processes, and ends by opening the gate.
        if thread::is_only_thread() {
            self.fork_interrupted_holder.store(!self.take(), Relaxed);
        } else {
            self.wait_and_take();
        }
    }

    unsafe fn after_fork(&self, _in_child: bool) {
        if !self.fork_interrupted_holder.swap(false, Relaxed) {
            self.open();
        }
    }
}

impl Deref for Pass {
    type Target = Recycler;

    fn deref(&self) -> &Recycler {
        // SAFETY: this is the only pass.
        unsafe { &*self.0.memory.get() }
    }
}

impl DerefMut for Pass {
    fn deref_mut(&mut self) -> &mut Recycler {
        // SAFETY: this is the only pass.
        unsafe { &mut *self.0.memory.get() }
    }
}

impl Drop for Pass {
    #[inline]
    fn drop(&mut self) {
        self.0.open();
    }
}
