//! Freed blocks and dead objects wait here, oldest first, so that their memory is not reused while a
//! stale pointer is still likely to be followed. Each is checked for writes as it leaves.

use super::{blocks as plain, zombies};
use crate::check::process::blocks::{self, Block, Note};
use crate::check::process::{fill, guard, next};
use crate::check::record::records::{self, Record};
use crate::check::record::stack::Moment;
use crate::sys::arch::prefetch;
use crate::sys::fork::Forkable;
use crate::sys::lock::Lock;
use std::collections::VecDeque;

const LOOK_AHEAD: usize = 4;
/// What the allocator and the table spend on a block, roughly.
const OVERHEAD: usize = 24;
/// Each takes two of the kernel's mappings, so they must leave room for blocks that are in use.
const MOST_GUARDED: usize = guard::MOST_BLOCKS / 2;

#[derive(Clone, Copy)]
struct Freed {
    start: usize,
    footprint: usize,
    /// For plain memory. An object's record has its own.
    moment: Moment,
}

struct Queue {
    blocks: VecDeque<Freed>,
    bytes: usize,
}

/// Guarded blocks have the second queue, or the many others would push them out.
pub struct Quarantine([Queue; 2]);

impl Forkable for Quarantine {}

pub static QUARANTINE: Lock<Quarantine> =
    Lock::new(Quarantine([const { Queue { blocks: VecDeque::new(), bytes: 0 } }; 2]));

impl Queue {
    #[inline(always)]
    fn push(&mut self, freed: Freed) {
        if self.blocks.len() == self.blocks.capacity() {
            // Doubling could take the queue far past the limit.
            self.blocks.reserve_exact(self.blocks.len() / 4 + 64);
        }
        self.bytes += freed.footprint;
        self.blocks.push_back(freed);
    }

    #[inline(always)]
    fn pop_beyond(&mut self, bytes: usize, count: usize) -> Option<Freed> {
        let is_over = self.bytes > bytes || self.blocks.len() > count;
        let oldest = self.blocks.pop_front_if(|_| is_over)?;
        self.bytes -= oldest.footprint;
        // The next to leave are long cold. A record is found through the table, so that comes first.
        if let Some(later) = self.blocks.get(2 * LOOK_AHEAD) {
            // Two cache lines, from the word before the block, which `free` is likely to read.
            [later.start - 8, later.start + 56].into_iter().for_each(prefetch);
            blocks::prefetch(later.start);
        }
        if let Some(block) = self.blocks.get(LOOK_AHEAD).and_then(|it| blocks::at(it.start)) {
            records::prefetch_of_block(block);
        }
        Some(oldest)
    }
}

/// Takes over a block that is marked as freed and filled, and lets the oldest go until `limit` is kept.
#[inline(always)]
pub fn admit(block: Block, moment: Moment, limit: usize) {
    debug_assert!(block.is_freed());
    let record = if let Note::Record(_) = block.note() { size_of::<Record>() } else { 0 };
    let (size, most) = match block.is_guarded() {
        true => (guard::pages_of(block.range()).len(), MOST_GUARDED),
        false => (block.size(), usize::MAX),
    };
    let footprint = size + record + OVERHEAD + size_of::<Freed>();
    let freed = Freed { start: block.start(), footprint, moment };
    if block.is_guarded() {
        // SAFETY: it is one of the guard's.
        unsafe { guard::close(block.range()) };
    }
    // One giant must not push out everyone else only to leave itself.
    if footprint > limit {
        return let_go(freed);
    }
    let index = usize::from(block.is_guarded());
    let mut quarantine = QUARANTINE.lock();
    quarantine.0[index].push(freed);
    while let Some(oldest) = quarantine.0[index].pop_beyond(limit, most) {
        let is_last = quarantine.0[index].bytes <= limit;
        drop(quarantine);
        let_go(oldest);
        if is_last {
            return;
        }
        quarantine = QUARANTINE.lock();
    }
}

/// For when the allocator has nothing left.
#[cold]
pub fn empty() {
    let pop = || QUARANTINE.lock().0.iter_mut().find_map(|queue| queue.pop_beyond(0, 0));
    std::iter::from_fn(pop).for_each(let_go);
}

/// When the plain block at `start` was freed.
pub fn moment_of(start: usize) -> Option<Moment> {
    let quarantine = QUARANTINE.lock();
    let mut all = quarantine.0.iter().rev().flat_map(|queue| queue.blocks.iter().rev());
    all.find(|freed| freed.start == start).map(|freed| freed.moment)
}

/// For the exit. The blocks leave the queues, and stay marked as freed.
pub fn check_all() {
    let queues = QUARANTINE.lock().0.each_mut().map(|queue| {
        queue.bytes = 0;
        std::mem::take(&mut queue.blocks)
    });
    for freed in queues.into_iter().flatten() {
        if let Some(block) = blocks::at(freed.start) {
            check(block, freed.moment);
        }
    }
}

/// Returns whether a pool still holds the block's object, and so is certain to come back for it.
#[inline(always)]
fn check(block: Block, moment: Moment) -> bool {
    // SAFETY: it is one of the guard's.
    if block.is_guarded() && !unsafe { guard::reopen(block.range()) } {
        return false;
    }
    if let Note::Record(_) = block.note() {
        return zombies::check_dead(block);
    }
    // SAFETY: the allocator has not had it back.
    if let Some(address) = unsafe { fill::written_since_freed(block.range()) } {
        plain::report_late_write(block, address, moment);
    }
    false
}

#[inline(always)]
fn let_go(freed: Freed) {
    // It is gone if the program has also passed it to the allocator by another door.
    if let Some(block) = blocks::at(freed.start).filter(|block| block.is_freed())
        && !check(block, freed.moment)
    {
        give_back(block);
    }
}

/// Takes a block out of the table, and returns its memory to where that came from.
#[inline(always)]
pub fn give_back(block: Block) {
    let range = block.range();
    records::remove(block);
    // SAFETY: the block was in the table, so it came from one of the two and has not gone back.
    unsafe {
        match block.is_guarded() {
            true => guard::release(range),
            false => next::free(std::ptr::with_exposed_provenance_mut(range.start)),
        }
    }
}
