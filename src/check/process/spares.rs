//! Small blocks that have left the quarantine, for the next requests of their size.
//!
//! A quarantine frees in an order that scatters the allocator's free lists, and then each new object
//! misses the CPU's cache. So these are handed out in the order of their addresses, and new ones are
//! taken in runs. They serve only the first thread, since the others do better in arenas of their own.

use super::blocks::{self, LEAST_ROOM};
use super::{next, thread};
use crate::sys::arch::prefetch;
use crate::sys::fork::Forkable;
use crate::sys::lock::Lock;
use std::cmp::Reverse;
use std::ptr::with_exposed_provenance_mut;

/// A coarser step could take a block into the next of an allocator's own classes of size.
const STEP: usize = 8;
const SIZES: usize = 61;
const LARGEST: usize = LEAST_ROOM + (SIZES - 1) * STEP;
/// How many bytes of one size are taken from the allocator together.
const RUN: usize = 8 << 10;
const STACK_TO_SORT: usize = 64 << 10;
/// The sort takes as much memory again, and the program may have left little.
const SORTED_TOGETHER: usize = 1 << 15;
const LOOK_AHEAD: usize = 4;

struct Shelf {
    /// In runs that end with their lowest address.
    sorted: Vec<usize>,
    unsorted: Vec<usize>,
}

pub struct Spares {
    shelves: [Shelf; SIZES],
    bytes: usize,
}

impl Forkable for Spares {}

pub static SPARES: Lock<Spares> = Lock::new(Spares {
    shelves: [const { Shelf { sorted: Vec::new(), unsorted: Vec::new() } }; _],
    bytes: 0,
});

/// What to ask of the allocator for a block of `size` bytes, so that it can become a spare.
#[inline(always)]
pub fn room_for(size: usize) -> usize {
    if size > LARGEST { size } else { size.max(LEAST_ROOM).next_multiple_of(STEP) }
}

/// Absent if there are no spares of that room for this thread, given that they may take `budget` bytes.
#[inline(always)]
fn shelf_for(room: usize, budget: usize) -> Option<usize> {
    debug_assert!(room == room_for(room));
    (room <= LARGEST && budget >= SIZES * RUN && thread::current().number() == 1)
        .then(|| (room - LEAST_ROOM) / STEP)
}

/// The address of a block that is the allocator's, and now the caller's.
#[inline(always)]
pub fn take(room: usize, budget: usize) -> Option<usize> {
    let index = shelf_for(room, budget)?;
    let mut spares = SPARES.lock();
    let sorted = &mut spares.shelves[index].sorted;
    let Some(start) = sorted.pop() else {
        drop(spares);
        return restock(index, room);
    };
    if let Some(&later) = sorted.get(sorted.len().wrapping_sub(LOOK_AHEAD)) {
        [later, later + room - 1].into_iter().for_each(prefetch);
        blocks::prefetch(later);
    }
    spares.bytes -= room;
    Some(start)
}

#[cold]
#[inline(never)]
fn restock(index: usize, room: usize) -> Option<usize> {
    let mut stock = std::mem::take(&mut SPARES.lock().shelves[index].unsorted);
    let mut added = 0;
    if stock.is_empty() {
        // SAFETY: `malloc` has no preconditions.
        let run = std::iter::repeat_with(|| unsafe { next::malloc(room) }.expose_provenance());
        stock.extend(run.take(RUN / room).take_while(|&start| start != 0));
        added = stock.len() * room;
    }
    // This sort gains from the runs that frees come in, but needs a few pages of stack.
    if thread::current().has_room(STACK_TO_SORT) {
        stock.chunks_mut(SORTED_TOGETHER).for_each(|it| it.sort_by_key(|&start| Reverse(start)));
    }
    let first = stock.pop()?;
    let spares = &mut *SPARES.lock();
    spares.bytes = spares.bytes + added - room;
    // Thread numbers come round, so another thread may have been here too.
    stock.append(&mut spares.shelves[index].sorted);
    spares.shelves[index].sorted = stock;
    Some(first)
}

/// False if the caller must free the block.
///
/// # Safety
/// It must be the allocator's, with that room, and no longer in use.
#[inline(always)]
pub unsafe fn keep(start: usize, room: usize, budget: usize) -> bool {
    let Some(index) = shelf_for(room, budget) else { return false };
    let mut spares = SPARES.lock();
    let fits = spares.bytes < budget;
    if fits {
        spares.bytes += room;
        spares.shelves[index].unsorted.push(start);
    }
    fits
}

/// For when the allocator has nothing left, so it takes no memory itself.
pub fn free_all() {
    for index in 0..SIZES {
        let mut spares = SPARES.lock();
        let Shelf { sorted, unsorted } = &mut spares.shelves[index];
        let (sorted, unsorted) = (std::mem::take(sorted), std::mem::take(unsorted));
        spares.bytes -= (sorted.len() + unsorted.len()) * (LEAST_ROOM + index * STEP);
        drop(spares);
        for start in sorted.into_iter().chain(unsorted) {
            blocks::at(start).inspect(|block| block.remove());
            // SAFETY: it came from the allocator, and was on a shelf.
            unsafe { next::free(with_exposed_provenance_mut(start)) };
        }
    }
}
