//! What follows the last release, and how a long chain of them stays within the stack.
//!
//! Deaths nest in the usual order until the stack runs low. The release that finds it so becomes
//! a loop: deaths that nest much deeper still are queued, and it runs them before it returns.
//! Freeing a list takes no memory, since that is how a program recovers from having none.

use super::teardown;
use crate::class::selectors::known;
use crate::dispatch::send::send;
use crate::object::block::Block;
use crate::object::{Class, ClassFlags, Object};
use crate::sys::arch::{stack_pointer, thread_pointer};
use crate::sys::thread;
use crate::sys::tls::{ThreadState, thread_state};
use smallvec::{SmallVec, smallvec};
use std::cell::{Cell, RefCell};
use std::ptr::NonNull;

/// How deep deaths may nest before the thread's stack is measured, which is slow.
const UNMEASURED_DEPTH: usize = 4 << 10;

/// How much further they may nest each time the stack is found able to grow.
const STEP: usize = 64 << 10;

/// The next to die is at the end.
type Queue = RefCell<SmallVec<[Object; 16]>>;

struct Stack {
    /// The complement of the address below which a death needs a second look, so that a new
    /// thread's zero means "always".
    floor_complement: Cell<usize>,
    /// Where the stack counts as low. Zero until it is measured.
    low: Cell<usize>,
    lowest: Cell<usize>,
    queue: Cell<Option<NonNull<Queue>>>,
}

// SAFETY: zero is valid for each field, and `Cell` is not `Sync`.
unsafe impl ThreadState for Stack {}

thread_state!(fn stack() -> Stack = "arcrt_stack");

impl Stack {
    #[inline(always)]
    fn floor(&self) -> usize {
        !self.floor_complement.get()
    }

    fn set_floor(&self, floor: usize) {
        self.floor_complement.set(!floor);
    }

    #[inline(always)]
    fn may_be_low(&self) -> bool {
        stack_pointer() < self.floor()
    }

    /// The second look, which lowers the floor if there is room.
    fn is_low(&self) -> bool {
        let here = stack_pointer();
        // Only the main thread's stack is slow to measure, and it lies above the thread pointer.
        // A guess made anywhere lower might be on a coroutine, and hide the thread's own stack.
        if self.floor() == usize::MAX && here > thread_pointer() {
            self.set_floor(here - UNMEASURED_DEPTH);
            return false;
        }
        // Below `lowest` is a coroutine's or a signal handler's stack, whose size is unknown.
        if self.queue.get().is_some() {
            return here >= self.lowest.get();
        }
        if self.low.get() == 0 && !self.measure() {
            return true;
        }
        let (lowest, low) = (self.lowest.get(), self.low.get());
        if !(lowest..self.floor()).contains(&here) {
            return false;
        }
        let floor = here.saturating_sub(STEP).max(low);
        if !thread::can_grow_stack_to(floor - (low - lowest)) {
            return true;
        }
        self.set_floor(floor);
        here < floor
    }

    /// Fails only for want of memory.
    fn measure(&self) -> bool {
        let Some(bounds) = thread::stack_bounds() else { return false };
        self.lowest.set(bounds.start);
        self.low.set(bounds.start + (bounds.len() / 4).clamp(8 << 10, 128 << 10));
        self.set_floor(bounds.end);
        true
    }
}

/// Destroys an object that is not a block, and has just had its last release.
#[inline(always)]
pub(super) fn destroy_instance(object: Object, class: Class) {
    if stack().may_be_low() || class.has(ClassFlags::INITIATES_DEALLOC) {
        return destroy_carefully(object);
    }
    // SAFETY: `-dealloc` takes and returns nothing.
    unsafe { send::<()>(object.id(), known::DEALLOC) }
}

/// Destroys an object or heap block that has just had its last release.
#[inline(always)]
pub(super) fn destroy(object: Object) {
    if stack().may_be_low() { destroy_carefully(object) } else { destroy_now(object) }
}

#[inline]
fn destroy_now(object: Object) {
    if let Some(block) = Block::on_heap(object) {
        // SAFETY: the last release happens once, and leaves no one to call the block.
        return unsafe { teardown::dispose_block(block) };
    }
    let initiates = object.class().has(ClassFlags::INITIATES_DEALLOC);
    // SAFETY: both methods take and return nothing.
    unsafe {
        send::<()>(object.id(), if initiates { known::INITIATE_DEALLOC } else { known::DEALLOC })
    }
}

#[cold]
#[inline(never)]
extern "C-unwind" fn destroy_carefully(object: Object) {
    let stack = stack();
    if !(stack.may_be_low() && stack.is_low()) {
        destroy_now(object);
    } else if let Some(queue) = stack.queue.get() {
        // SAFETY: the `Loop` further up this stack owns the queue.
        unsafe { queue.as_ref() }.borrow_mut().push(object);
    } else {
        let queue = Queue::new(smallvec![object]);
        Loop::begin(&queue).run();
    }
}

struct Loop<'a> {
    queue: &'a Queue,
    floor: usize,
}

impl<'a> Loop<'a> {
    fn begin(queue: &'a Queue) -> Self {
        let (stack, floor) = (stack(), stack().floor());
        stack.queue.set(Some(NonNull::from(queue)));
        // Leaves the deaths run from here some room to nest as usual.
        if floor == stack.low.get() {
            stack.set_floor(floor.midpoint(stack.lowest.get()));
        }
        Self { queue, floor }
    }

    /// Depth first, as nested deaths go, which also keeps the queue short.
    fn run(&self) {
        let next = || self.queue.borrow_mut().pop();
        while let Some(object) = next() {
            let waiting = self.queue.borrow().len();
            destroy_now(object);
            self.queue.borrow_mut()[waiting..].reverse();
        }
    }
}

impl Drop for Loop<'_> {
    fn drop(&mut self) {
        // Something is left only if a `dealloc` threw.
        self.run();
        stack().queue.set(None);
        stack().set_floor(self.floor);
    }
}
