//! Whether a death is near the end of its thread's stack.
//!
//! Each death compares the stack pointer with a *floor*. One that is below it takes a second look,
//! which lowers the floor a step if there is room.

use crate::sys::arch::{stack_pointer, thread_pointer};
use crate::sys::stack;
use crate::sys::tls::{ThreadState, thread_state};
use std::cell::Cell;

/// How deep deaths may nest before the thread's stack is measured, which is slow.
const UNMEASURED_DEPTH: usize = 4 << 10;

/// How much further they may nest each time the stack is found able to grow.
const STEP: usize = 64 << 10;

pub(super) struct StackRoom {
    /// The complement of the floor, so that a new thread's zero means "always look".
    floor_complement: Cell<usize>,
    lowest: Cell<usize>,
    /// Zero until the stack is measured.
    size: Cell<usize>,
    limit_when_measured: Cell<usize>,
}

// SAFETY: zero is valid for each field, and `Cell` is not `Sync`.
unsafe impl ThreadState for StackRoom {}

thread_state!(pub(super) fn stack_room() -> StackRoom = "arcrt_stack_room");

/// The end of a stack that has run low.
#[derive(Clone, Copy)]
pub(super) struct End {
    /// Anything lower is a coroutine's or a signal handler's stack, whose size is unknown.
    pub address: usize,
    /// What a `dealloc` is left for its calls, and for a signal handler.
    pub reserve: usize,
}

impl StackRoom {
    #[inline(always)]
    fn floor(&self) -> usize {
        !self.floor_complement.get()
    }

    fn set_floor(&self, floor: usize) {
        self.floor_complement.set(!floor);
    }

    #[inline(always)]
    pub fn may_be_low(&self) -> bool {
        stack_pointer() < self.floor()
    }

    /// The second look. Absent if the stack has room, or nothing is known of it.
    pub fn end_if_near(&self) -> Option<End> {
        let here = stack_pointer();
        // Only the main thread's stack is slow to measure, and it lies above the thread pointer.
        // A guess made anywhere lower might be on a coroutine, and hide the thread's own stack.
        let may_be_main = here > thread_pointer();
        if may_be_main && self.floor() == usize::MAX {
            self.set_floor(here - UNMEASURED_DEPTH);
            return None;
        }
        if self.size.get() == 0
            || may_be_main && self.limit_when_measured.get() != stack::size_limit()
        {
            self.measure();
        }
        let (lowest, size) = (self.lowest.get(), self.size.get());
        if !(lowest..lowest + size).contains(&here) {
            return None;
        }
        let near = (size / 4).clamp(8 << 10, 128 << 10);
        let address = stack::reach(here.saturating_sub(STEP + near).max(lowest));
        self.set_floor(address + near);
        (here < address + near).then(|| End { address, reserve: (near / 4).max(4 << 10) })
    }

    /// A stack that cannot be measured gets a floor of zero, so that deaths always nest.
    fn measure(&self) {
        let bounds = stack::bounds().unwrap_or_default();
        self.limit_when_measured.set(stack::size_limit());
        self.lowest.set(bounds.start);
        self.size.set(bounds.len());
        self.set_floor(bounds.end);
    }
}
