//! Deaths that wait because they would overflow the stack, and the memory that they may still use.
//!
//! A child's `dealloc` often messages its parent through a pointer that owns nothing, which is valid
//! while deaths nest. So whatever is disposed of while a child waits keeps its memory until no death
//! is waiting.

use super::stack_room::End;
use crate::object::Object;
use crate::sys::arch::stack_pointer;
use crate::sys::jumps;
use crate::sys::pages::Pages;
use crate::sys::tls::{ThreadState, thread_state};
use allocator_api2::vec::Vec;
use smallvec::{SmallVec, smallvec};
use std::cell::{Cell, RefCell};
use std::ptr::NonNull;

/// It lives in the frame of the release that found the stack low.
pub(super) struct Deferral {
    end: End,
    /// Where on the stack the latest death began.
    latest: Cell<usize>,
    /// The most stack that one death has taken to reach the next.
    widest_step: Cell<usize>,
    /// The next to die is at the end. A list needs one place, and so no memory.
    queue: RefCell<SmallVec<[Object; 16]>>,
    /// How many of the queue were there before the death that is running now.
    inherited: Cell<usize>,
    deaths_begun: Cell<usize>,
    kept: RefCell<Vec<(Object, Free), Pages>>,
}

/// Frees an object that was kept, which nothing may use afterwards.
type Free = unsafe fn(Object);

#[derive(Clone, Copy)]
pub(super) enum Task {
    Destroy(Object),
    Free(Object, Free),
}

struct Current(Cell<Option<NonNull<Deferral>>>);

// SAFETY: zero is `None`, and `Cell` is not `Sync`.
unsafe impl ThreadState for Current {}

thread_state!(fn current() -> Current = "arcrt_deferral");

#[inline(always)]
pub(super) fn is_active() -> bool {
    current().0.get().is_some()
}

#[inline(always)]
pub(super) fn with_current<R>(body: impl FnOnce(&Deferral) -> R) -> Option<R> {
    // SAFETY: `Deferral::around`, further up this stack, owns it.
    current().0.get().map(|deferral| body(unsafe { deferral.as_ref() }))
}

/// Whether this thread is in a death that had to wait, so that its parent's `dealloc` has returned.
pub fn is_running_late() -> bool {
    with_current(|deferral| deferral.deaths_begun.get() > 1) == Some(true)
}

impl Deferral {
    /// Runs `body` with a deferral whose first task is to destroy `first`.
    pub fn around(first: Object, end: End, body: impl FnOnce(&Self)) {
        let deferral = Self {
            end,
            latest: Cell::new(stack_pointer()),
            widest_step: Cell::new(0),
            queue: RefCell::new(smallvec![first]),
            inherited: Cell::new(0),
            deaths_begun: Cell::new(0),
            kept: RefCell::new(Vec::new_in(Pages)),
        };
        current().0.set(Some(NonNull::from(&deferral)));
        // A thread has one deferral at a time, and only on its own stack.
        jumps::finally(|| current().0.set(None), || body(&deferral));
    }

    /// Queues a death if one more level of nesting would not fit.
    pub fn postpone_if_too_deep(&self, object: Object) -> bool {
        let here = stack_pointer();
        let Some(room) = here.checked_sub(self.end.address) else { return false };
        let step = self.latest.replace(here).saturating_sub(here);
        self.widest_step.set(self.widest_step.get().max(step));
        let is_too_deep = room < self.end.reserve + self.widest_step.get();
        if is_too_deep {
            self.queue.borrow_mut().push(object);
        }
        is_too_deep
    }

    /// Takes over the memory of an object that may be an ancestor of one that waits. It declines if
    /// it has no room, since freeing is how a program recovers from having no memory.
    pub fn keep(&self, object: Object, free: Free) -> bool {
        let mut kept = self.kept.borrow_mut();
        let is_kept =
            self.queue.borrow().len() > self.inherited.get() && kept.try_reserve(1).is_ok();
        if is_kept {
            kept.push((object, free));
        }
        is_kept
    }

    /// Depth first, as nested deaths go, which also keeps the queue short.
    pub fn next_task(&self) -> Option<Task> {
        let mut queue = self.queue.borrow_mut();
        queue[self.inherited.get()..].reverse();
        let next = queue.pop();
        self.inherited.set(queue.len());
        self.deaths_begun.set(self.deaths_begun.get() + 1);
        let free_one = || self.kept.borrow_mut().pop().map(|(it, free)| Task::Free(it, free));
        next.map(Task::Destroy).or_else(free_one)
    }
}
