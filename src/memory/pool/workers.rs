//! Threads of a work queue that may have begun their work before the queue knew how to push a pool.
//!
//! The queue still says when that work ends, and the thread's stack is then drained as a whole.

use once_cell::race::OnceBox;
use std::cell::Cell;

/// Says whether the calling thread works for a queue, and sees to it that all the work that the
/// thread begins from then on has a pool.
pub type Recogniser = fn() -> bool;

static RECOGNISER: OnceBox<Recogniser> = OnceBox::new();

/// Only the first call counts.
pub fn recognise_with(recogniser: Recogniser) {
    RECOGNISER.get_or_init(|| Box::new(recogniser));
}

/// What a thread is. Zero is valid.
pub(super) struct Role {
    is_known: Cell<bool>,
    is_worker: Cell<bool>,
}

impl Role {
    /// Called before the thread's first autorelease, so all its objects come after the answer.
    pub fn settle(&self) {
        if !self.is_known.replace(true) {
            self.is_worker.set(RECOGNISER.get().is_some_and(|is_worker| is_worker()));
        }
    }

    pub fn is_worker(&self) -> bool {
        self.is_worker.get()
    }
}
