//! `__block` variables. Each starts in a cell on the stack, and moves to a counted cell on the heap
//! when a block that uses it is first copied. Code always reaches it through `forwarding`.

use super::captures::VARIABLE;
use super::other_runtime;
use super::storage::Storage;
use crate::object::block::HAS_HELPERS;
use crate::sys::sleepers::Sleepers;
use crate::sys::{arch, sanitizer, thread};
use std::ffi::c_void;
use std::mem::offset_of;
use std::ptr::NonNull;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicPtr, AtomicUsize};

/// Not the bit that other runtimes use, so that their cells are never taken for ours.
const ON_HEAP: u32 = 1 << 22;

/// A stack cell's `state` once its variable has moved. While it is moving, the other bits name the
/// thread that moves it. Before that it is whatever the compiler put there, such as 0 or 1.
const MOVED: usize = 1 << 63;
const ON_STACK: usize = 0;

#[repr(C)]
struct Cell {
    /// The ABI's unused isa. A heap cell keeps its count here: one for each heap block, and one
    /// for the variable's scope.
    state: AtomicUsize,
    forwarding: AtomicPtr<Cell>,
    flags: u32,
    size: u32,
}

/// Follows the cell if it has `HAS_HELPERS`.
#[repr(C)]
struct Helpers {
    copy: unsafe extern "C-unwind" fn(to: Variable, from: Variable),
    destroy: unsafe extern "C-unwind" fn(Variable),
}

/// A cell, on the stack or the heap, that stays valid for as long as it is used.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Variable(NonNull<Cell>);

impl Variable {
    /// # Safety
    /// `cell` must keep this type's promise.
    #[inline(always)]
    pub unsafe fn at(cell: NonNull<c_void>) -> Self {
        Self(cell.cast())
    }

    #[inline(always)]
    pub fn as_ptr(self) -> *mut c_void {
        self.0.as_ptr().cast()
    }

    #[inline(always)]
    fn cell(&self) -> &Cell {
        // SAFETY: the type's promise.
        unsafe { self.0.as_ref() }
    }

    #[inline(always)]
    fn helpers(&self) -> Option<&Helpers> {
        // SAFETY: the flag says that they follow the cell.
        (self.cell().flags & HAS_HELPERS != 0).then(|| unsafe { self.0.add(1).cast().as_ref() })
    }

    #[inline(always)]
    fn is_on_heap(self) -> bool {
        self.cell().flags & ON_HEAP != 0
    }

    /// The cell that holds the value now.
    #[inline(always)]
    fn current(self) -> Self {
        // Acquire: pairs with `move_to_heap`, which has filled the new cell in.
        // SAFETY: it points to this cell or to the heap cell, which the scope keeps alive.
        Self(unsafe { NonNull::new_unchecked(self.cell().forwarding.load(Acquire)) })
    }

    /// Returns an owned reference to the heap cell, making that first if need be.
    #[inline]
    pub fn share(self) -> Self {
        if let Some(owner) = other_runtime::owner(|| self.current().cell().flags) {
            let mut shared = self;
            (owner.assign)(&mut shared, self, VARIABLE);
            return shared;
        }
        if !self.is_on_heap() && self.claim_move() {
            return self.move_to_heap();
        }
        let shared = self.current();
        let count = &shared.cell().state;
        // Relaxed: the caller's own reference keeps the cell alive.
        if thread::is_only_thread() {
            count.store(count.load(Relaxed) + 1, Relaxed);
        } else {
            count.fetch_add(1, Relaxed);
        }
        shared
    }

    /// Decides which thread moves a stack cell's variable; the others wait until it has.
    #[inline(always)]
    fn claim_move(self) -> bool {
        let (state, this_thread) = (&self.cell().state, MOVED | arch::thread_pointer());
        loop {
            // Acquire, here and below: pairs with the end of a `Move`.
            match state.load(Acquire) {
                ..MOVED if thread::is_only_thread() => {
                    state.store(this_thread, Relaxed);
                    return true;
                }
                unclaimed @ ..MOVED => {
                    if state.compare_exchange(unclaimed, this_thread, Acquire, Relaxed).is_ok() {
                        return true;
                    }
                }
                // Our own move is under way if the value's copy constructor has copied a block.
                mover if mover == MOVED || mover == this_thread => {
                    sanitizer::acquire(self.0.addr().get());
                    return false;
                }
                mover => wait_for_move(state, mover),
            }
        }
    }

    fn move_to_heap(self) -> Self {
        const PLAIN_PART: usize = offset_of!(Cell, flags);
        let size = self.cell().size as usize;
        let storage = Storage::for_copy_of(self.0.cast(), size);
        let copy = Self(storage.memory().cast());
        // SAFETY: the storage has room for the cell, and no other thread can reach it yet.
        unsafe {
            let (from, to) = (self.0.cast::<u8>(), storage.memory());
            to.add(PLAIN_PART).copy_from_nonoverlapping(from.add(PLAIN_PART), size - PLAIN_PART);
            let cell = copy.0.as_ptr();
            (&raw mut (*cell).state).write(AtomicUsize::new(2));
            (&raw mut (*cell).forwarding).write(AtomicPtr::new(cell));
            (*cell).flags |= ON_HEAP;
        }
        let mut progress = Move { from: self, is_complete: false };
        // Release: pairs with `current`.
        self.cell().forwarding.store(copy.0.as_ptr(), Release);
        if let Some(helpers) = self.helpers() {
            // SAFETY: the helper constructs the new cell's value from the old one's.
            unsafe { (helpers.copy)(copy, self) };
        }
        progress.is_complete = true;
        drop(progress);
        storage.keep();
        copy
    }

    /// Gives up a heap block's reference, or at the end of the variable's scope the scope's.
    #[inline]
    pub fn release(self) {
        let shared = self.current();
        if let Some(owner) = other_runtime::owner(|| shared.cell().flags) {
            (owner.dispose)(self, VARIABLE);
        } else if shared.is_on_heap() && shared.count_down() {
            // SAFETY: that was the last reference, and the helper destroys the value.
            unsafe {
                let _storage = Storage::take_back(shared.0.cast());
                shared.helpers().inspect(|helpers| (helpers.destroy)(shared));
            }
        }
    }

    /// Returns whether the count is now zero.
    #[inline(always)]
    fn count_down(self) -> bool {
        let count = &self.cell().state;
        if thread::is_only_thread() {
            let left = count.load(Relaxed) - 1;
            count.store(left, Relaxed);
            return left == 0;
        }
        sanitizer::release(self.0.addr().get());
        // AcqRel: pairs with itself, so that the value is destroyed after every owner's use.
        let was_last = count.fetch_sub(1, AcqRel) == 1;
        if was_last {
            sanitizer::acquire(self.0.addr().get());
        }
        was_last
    }
}

/// The words of a heap cell whose variable is an object, up to and including that.
pub type ObjectCell = [usize; (size_of::<Cell>() + size_of::<Helpers>()) / size_of::<usize>() + 1];

/// If the `words` found at `address` are a heap cell that owns an object: its count and that object.
pub fn strong_contents(address: usize, words: ObjectCell) -> Option<(usize, usize)> {
    /// clang records the variable's ownership in the top four bits.
    const OWNERSHIP: u32 = 0xf << 28;
    const STRONG: u32 = 3 << 28;
    let [count, forwarding, flags_and_size, .., value] = words;
    let is_strong = flags_and_size as u32 & (OWNERSHIP | ON_HEAP) == STRONG | ON_HEAP;
    let is_one_word = flags_and_size >> u32::BITS == size_of::<ObjectCell>();
    (forwarding == address && is_strong && is_one_word).then_some((count, value))
}

static AWAITING_A_MOVE: Sleepers = Sleepers::new();

#[cold]
#[inline(never)]
fn wait_for_move(state: &AtomicUsize, mover: usize) {
    // Relaxed: the caller reads the word again.
    AWAITING_A_MOVE.wait_for(|| (state.load(Relaxed) != mover).then_some(()));
}

/// Ends a claim. If the value's copy constructor throws, the variable stays on the stack.
struct Move {
    from: Variable,
    is_complete: bool,
}

impl Drop for Move {
    #[inline(always)]
    fn drop(&mut self) {
        let cell = self.from.cell();
        if !self.is_complete {
            // Relaxed: the store below publishes it.
            cell.forwarding.store(self.from.0.as_ptr(), Relaxed);
        }
        sanitizer::release(self.from.0.addr().get());
        // Release: pairs with `claim_move`, and publishes the heap cell with its value.
        cell.state.store(if self.is_complete { MOVED } else { ON_STACK }, Release);
        AWAITING_A_MOVE.wake_all();
    }
}
