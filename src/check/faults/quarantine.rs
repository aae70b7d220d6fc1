//! Freed blocks and dead objects wait here, oldest first, so that their memory is not reused while a
//! stale pointer is still likely to be followed. Each is checked for writes as it leaves.

use super::{blocks as plain, zombies};
use crate::check::process::blocks::{self, Block, Note};
use crate::check::process::settings::Settings;
use crate::check::process::{fill, guard, next, pages, spares};
use crate::check::record::records::{self, Record};
use crate::check::record::stack::Moment;
use crate::sys::arch::prefetch;
use crate::sys::fork::Forkable;
use crate::sys::lock::Lock;
use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

const LOOK_AHEAD: usize = 8;
/// What the allocator and the table spend on a block, roughly.
const OVERHEAD: usize = 24;
/// Each takes two of the kernel's mappings, so they must leave room for blocks that are in use.
const MOST_GUARDED: usize = guard::MOST_BLOCKS / 2;
/// Blocks leave many at a time, so that their memory can be fetched ahead.
const LARGEST_BATCH: usize = 1 << 20;

#[derive(Clone, Copy)]
struct Freed {
    start: usize,
    /// For plain memory. An object's record has its own.
    moment: Moment,
}

/// Blocks that leave together.
#[derive(Default)]
struct Batch {
    blocks: Vec<Freed>,
    bytes: usize,
}

#[derive(Default)]
struct Queue {
    full: VecDeque<Batch>,
    newest: Batch,
    /// Of the full ones.
    bytes: usize,
}

/// Guarded blocks have the second queue, or the many others would push them out.
pub struct Quarantine([Queue; 2]);

impl Forkable for Quarantine {}

pub static QUARANTINE: Lock<Quarantine> = Lock::new(Quarantine(
    [const { Queue { full: VecDeque::new(), newest: Batch { blocks: Vec::new(), bytes: 0 }, bytes: 0 } };
        2],
));

/// The allocator has failed, so the queues may be unable to grow. Relaxed: it guards no other data.
static WAS_SHORT: AtomicBool = AtomicBool::new(false);

#[cold]
fn is_still_short(limit: usize) -> bool {
    // The lists of a full quarantine and its spares take less.
    let size = (limit / 2).clamp(4 << 20, 64 << 20);
    let Some(start) = pages::map(size, pages::READ_WRITE) else { return true };
    // SAFETY: no one else has seen it.
    unsafe { pages::unmap(start..start + size) };
    WAS_SHORT.store(false, Relaxed);
    false
}

impl Queue {
    fn close_batch(&mut self) {
        let next = Batch { blocks: Vec::with_capacity(self.newest.blocks.len()), bytes: 0 };
        self.bytes += self.newest.bytes;
        self.full.push_back(std::mem::replace(&mut self.newest, next));
    }

    fn pop_beyond(&mut self, limit: usize) -> Option<Batch> {
        let oldest = self.full.pop_front_if(|_| self.bytes > limit)?;
        self.bytes -= oldest.bytes;
        Some(oldest)
    }
}

/// Takes over a block that is marked as freed and filled, and lets the oldest go until the limit is kept.
#[inline(always)]
pub fn admit(block: Block, moment: Moment, settings: &Settings) {
    let (limit, spare_bytes) = (settings.quarantine_bytes, settings.spare_bytes());
    debug_assert!(block.is_freed());
    let record = if let Note::Record(_) = block.note() { size_of::<Record>() } else { 0 };
    let size = match block.is_guarded() {
        true => guard::pages_of(block.range()).len().max(limit / MOST_GUARDED),
        false => block.size(),
    };
    let footprint = size + record + OVERHEAD + size_of::<Freed>();
    let freed = Freed { start: block.start(), moment };
    if block.is_guarded() {
        // SAFETY: it is one of the guard's.
        unsafe { guard::close(block.range()) };
    }
    // One giant must not push out everyone else only to leave itself.
    if footprint > limit || WAS_SHORT.load(Relaxed) && is_still_short(limit) {
        return let_go(&[freed], 0);
    }
    let index = usize::from(block.is_guarded());
    let mut quarantine = QUARANTINE.lock();
    let queue = &mut quarantine.0[index];
    queue.newest.blocks.push(freed);
    queue.newest.bytes += footprint;
    if queue.newest.bytes >= LARGEST_BATCH.min(limit / 64) {
        std::hint::cold_path();
        queue.close_batch();
        drop(quarantine);
        let pop = || QUARANTINE.lock().0[index].pop_beyond(limit);
        std::iter::from_fn(pop).for_each(|batch| let_go(&batch.blocks, spare_bytes));
    }
}

/// It takes no memory, since there may be none.
fn take_all() -> impl Iterator<Item = Batch> {
    let queues = QUARANTINE.lock().0.each_mut().map(std::mem::take);
    queues.into_iter().flat_map(|queue| queue.full.into_iter().chain([queue.newest]))
}

/// For when the allocator has nothing left. Nothing more is kept until there is room again.
#[cold]
pub fn empty() {
    WAS_SHORT.store(true, Relaxed);
    take_all().for_each(|batch| let_go(&batch.blocks, 0));
}

/// When the plain block at `start` was freed.
pub fn moment_of(start: usize) -> Option<Moment> {
    let quarantine = QUARANTINE.lock();
    let batches = quarantine.0.iter().flat_map(|queue| queue.full.iter().chain([&queue.newest]));
    let mut all = batches.flat_map(|batch| &batch.blocks);
    all.rfind(|freed| freed.start == start).map(|freed| freed.moment)
}

/// For the exit. The blocks leave the queues, and stay marked as freed.
pub fn check_all() {
    for batch in take_all() {
        for_each_sound(&batch.blocks, |_| ());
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

/// Checks each block, and visits those that may be used again.
#[inline(always)]
fn for_each_sound(batch: &[Freed], mut visit: impl FnMut(Block)) {
    for (index, freed) in batch.iter().enumerate() {
        // They are long cold. A record is found through the table, so that comes first.
        if let Some(later) = batch.get(index + 2 * LOOK_AHEAD) {
            // Two cache lines, from the word before the block, which `free` is likely to read.
            [later.start - 8, later.start + 56].into_iter().for_each(prefetch);
            blocks::prefetch(later.start);
        }
        if let Some(block) = batch.get(index + LOOK_AHEAD).and_then(|it| blocks::at(it.start)) {
            records::prefetch_of_block(block);
        }
        // It is gone if the program has also passed it to the allocator by another door.
        if let Some(block) = blocks::at(freed.start).filter(|block| block.is_freed())
            && !check(block, freed.moment)
        {
            visit(block);
        }
    }
}

#[inline(never)]
fn let_go(batch: &[Freed], spare_bytes: usize) {
    for_each_sound(batch, |block| {
        // A spare stays marked as freed, so that a second `free` does not reach the allocator.
        records::forget(block);
        let room = spares::room_for(block.size());
        // SAFETY: `Request` asked for that room, and the program has given the block up.
        if block.is_guarded() || !unsafe { spares::keep(block.start(), room, spare_bytes) } {
            give_back(block.again().unwrap_or(block));
        }
    });
}

/// Takes a block out of the table, and returns its memory to where that came from.
#[inline(always)]
pub fn give_back(block: Block) {
    let range = block.range();
    records::forget(block);
    block.remove();
    // SAFETY: the block was in the table, so it came from one of the two and has not gone back.
    unsafe {
        match block.is_guarded() {
            true => guard::release(range),
            false => next::free(std::ptr::with_exposed_provenance_mut(range.start)),
        }
    }
}
