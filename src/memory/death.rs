//! What follows the last release, and how a long chain of them stays within the stack.
//!
//! Deaths nest in the usual order. A release that finds the stack low becomes a loop: deaths go on
//! nesting inside it, but one that would not fit is queued, and the loop runs it before returning.

use super::deferral::{self, Deferral, Task};
use super::stack_room::stack_room;
use super::unwinding;
use crate::class::selectors::known;
use crate::dispatch::send::send;
use crate::object::block::Block;
use crate::object::{Class, ClassFlags, Object};
use crate::sys::report::fatal;
use once_cell::race::OnceRef;

/// Disposes of a heap block, as `-dealloc` does of an instance.
pub(super) type BlockDisposer = unsafe fn(Block);

/// `heap_block::begin` sets it, since blocks may come and go before the runtime starts.
pub(super) static BLOCK_DISPOSER: OnceRef<BlockDisposer> = OnceRef::new();

/// Destroys an object that is not a block, and has just had its last release.
#[inline(always)]
pub(super) fn destroy_instance(object: Object, class: Class) {
    if stack_room().may_be_low() || class.has(ClassFlags::INITIATES_DEALLOC) {
        return destroy_carefully(object);
    }
    // SAFETY: `-dealloc` takes and returns nothing.
    unsafe { send::<()>(object.id(), known::DEALLOC) }
}

/// Destroys an object or heap block that has just had its last release.
#[inline(always)]
pub(super) fn destroy(object: Object) {
    if stack_room().may_be_low() { destroy_carefully(object) } else { destroy_now(object) }
}

#[inline]
fn destroy_now(object: Object) {
    if let Some(block) = Block::on_heap(object) {
        let Some(dispose) = BLOCK_DISPOSER.get() else { refuse_foreign_block() };
        // SAFETY: the last release happens once, and leaves no one to call the block.
        return unsafe { dispose(block) };
    }
    let initiates = object.class().has(ClassFlags::INITIATES_DEALLOC);
    // SAFETY: both methods take and return nothing.
    unsafe {
        send::<()>(object.id(), if initiates { known::INITIATE_DEALLOC } else { known::DEALLOC })
    }
}

/// A host that opens the runtime by its path gets a second copy beside a preloaded one.
#[cold]
#[inline(never)]
fn refuse_foreign_block() -> ! {
    fatal!(
        "a block was released here that another copy of the runtime made. Open the runtime as \
         libobjc.so.4.6, with no folder, so that the process has only one"
    )
}

/// It ends in a tail call, so that a death near the end takes no more stack than any other.
#[cold]
#[inline(never)]
extern "C-unwind" fn destroy_carefully(object: Object) {
    if !(stack_room().may_be_low() && left_to_a_loop(object)) {
        destroy_now(object);
    }
}

/// True if the death was queued for a running loop, or was the first of a new one.
#[inline(never)]
fn left_to_a_loop(object: Object) -> bool {
    if let Some(is_queued) = deferral::with_current(|it| it.postpone_if_too_deep(object)) {
        return is_queued;
    }
    let Some(end) = stack_room().end_if_near() else { return false };
    Deferral::around(object, end, |deferral| {
        unwinding::finish_each(
            || deferral.next_task(),
            |task| match task {
                Task::Destroy(object) => destroy_now(object),
                // SAFETY: it was disposed of, and no death is left that could use it.
                Task::Free(object, free) => unsafe { free(object) },
            },
        );
    });
    true
}
