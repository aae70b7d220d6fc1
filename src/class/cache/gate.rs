//! The right to write to the caches, which one thread has at a time.
//!
//! It is not a `Lock`, because sends take it. A send may be made in a signal handler, so a lookup
//! never waits for the gate, but goes uncached. Only a thread that has the class lock waits, so there
//! is at most one waiter. A handler may also jump out of a send. That opens the gate, so whatever a
//! lookup writes must be valid after each of its stores.

use super::memory::Recycler;
use crate::sys::arch::thread_pointer;
use crate::sys::fork::ForkLock;
use crate::sys::{jumps, kernel, thread};
use std::cell::UnsafeCell;
use std::mem::ManuallyDrop;
use std::ops::{Deref, DerefMut};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicUsize, compiler_fence};
use std::time::Duration;

/// About as long as a search and a fill take.
const SPINS: usize = 40;
const NAP: Duration = Duration::from_micros(50);
const NO_ONE: usize = 0;

pub static GATE: Gate = Gate {
    holder: AtomicUsize::new(NO_ONE),
    fork_interrupted_holder: AtomicBool::new(false),
    memory: UnsafeCell::new(Recycler::new()),
};

pub struct Gate {
    /// The pointer of the thread that has it.
    holder: AtomicUsize,
    /// Relaxed: only the holder's thread uses it.
    fork_interrupted_holder: AtomicBool,
    memory: UnsafeCell<Recycler>,
}

// SAFETY: the memory is reached only through a pass, which one thread holds at a time.
unsafe impl Sync for Gate {}

pub struct Pass(&'static Gate);

impl Gate {
    #[inline(always)]
    fn is_ours(&self) -> bool {
        // Relaxed: only this thread stores that value, or replaces it.
        self.holder.load(Relaxed) == thread_pointer()
    }

    /// For a thread that does not have it.
    #[inline(always)]
    fn take(&self) -> bool {
        // Relaxed: there is no other thread. The fence keeps the writes after the store.
        if thread::is_only_thread() {
            self.holder.store(thread_pointer(), Relaxed);
            compiler_fence(SeqCst);
            return true;
        }
        self.try_take() || self.spin()
    }

    #[inline(always)]
    fn try_take(&self) -> bool {
        // Acquire: pairs with `open`.
        self.holder.load(Relaxed) == NO_ONE
            && self.holder.compare_exchange(NO_ONE, thread_pointer(), Acquire, Relaxed).is_ok()
    }

    #[cold]
    #[inline(never)]
    fn spin(&self) -> bool {
        (0..SPINS).any(|_| {
            std::hint::spin_loop();
            self.try_take()
        })
    }

    /// False if this thread had it already.
    #[inline(always)]
    fn wait_and_take(&self) -> bool {
        if self.is_ours() {
            return false;
        }
        while !self.take() {
            kernel::sleep(NAP);
        }
        true
    }

    #[inline]
    fn open(&self) {
        // Release: pairs with `try_take`.
        self.holder.store(NO_ONE, Release);
    }

    /// Runs `write`, unless the holder, which may be this very thread, is not done in a moment.
    #[inline(always)]
    pub fn try_with<R>(&'static self, write: impl FnOnce(&mut Pass) -> R) -> Option<R> {
        if self.is_ours() {
            return None;
        }
        let open_if_taken = || {
            if self.is_ours() {
                self.open();
            }
        };
        jumps::finally(open_if_taken, || {
            if self.take() { Some(write(&mut ManuallyDrop::new(Pass(self)))) } else { None }
        })
    }

    /// For a holder of the class lock.
    pub fn enter(&'static self) -> Pass {
        // A signal handler may not come here. So if this thread has the gate, one has left a lookup
        // by a jump that glibc gave no notice of, and that lookup will never go on.
        self.wait_and_take();
        Pass(self)
    }
}

impl ForkLock for Gate {
    fn before_fork(&self) {
        // A thread may fork in a signal handler. A write that this interrupted goes on in both
        // processes, and ends by opening the gate.
        let was_free = self.wait_and_take();
        self.fork_interrupted_holder.store(!was_free, Relaxed);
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
