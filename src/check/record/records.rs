//! The record of each object, from its birth until its memory leaves the quarantine. An object is a
//! block whose word in the table leads to a record.

use super::event::Event;
use super::origin::Origin;
use crate::check::process::blocks::{self, Block, Note};
use crate::object::{Class, Object, abi};
use crate::sys::arch;
use crate::sys::fork::Forkable;
use crate::sys::stripes::{Striped, striped};
use crate::sys::table::LazyMap;
use crate::sys::thread::is_only_thread;
use std::collections::HashMap;
use std::ptr::{NonNull, with_exposed_provenance_mut};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

pub use super::history::Record;

/// An object begins its block. On GCC's ABI it may follow a header of this size.
pub const HEADER: usize = blocks::ALIGNMENT;
/// Neighbours share a lock, and so get neighbouring records.
const NEIGHBOURHOOD: usize = 64 << 10;
const BATCH: usize = 64;

/// Its lock guards the records of the blocks that begin in its neighbourhoods.
pub struct Stripe {
    /// Records are never freed.
    unused: Vec<&'static mut Record>,
    /// How many objects have died, by the address of their class.
    freed: LazyMap<usize, u64>,
}

impl Forkable for Stripe {}

pub static LIVE: Striped<Stripe> = striped!(Stripe { unused: Vec::new(), freed: LazyMap::new() });
/// Relaxed: it guards no other data.
static NEXT_SERIAL: AtomicU64 = AtomicU64::new(0);

/// A block that has a record, under the lock for that.
struct Locked<'a> {
    stripe: &'a mut Stripe,
    block: Block,
    record: &'static mut Record,
}

#[inline(always)]
fn lock<T>(block: Block, action: impl FnOnce(Locked) -> Option<T>) -> Option<T> {
    let Note::Record(_) = block.note() else { return None };
    let stripe = &mut *LIVE.lock(block.start() / NEIGHBOURHOOD);
    let block = block.again()?;
    let Note::Record(address) = block.note() else { return None };
    // SAFETY: `begin` gave the record to this block alone, and its lock is held.
    action(Locked { stripe, block, record: unsafe { &mut *with_exposed_provenance_mut(address) } })
}

/// For any word that may be the address of an object, and the block that it would be in.
#[inline(always)]
fn lock_living<T>(address: usize, block: Block, action: impl FnOnce(Locked) -> T) -> Option<T> {
    lock(
        block,
        #[inline(always)]
        |it| {
            if !it.block.is_freed() && it.object().address() == address {
                Some(action(it))
            } else {
                None
            }
        },
    )
}

impl Locked<'_> {
    #[inline(always)]
    fn object(&self) -> Object {
        object_in(self.block, self.record)
    }

    /// The isa is not followed, since a program that calls `free` may have written over it.
    #[inline(always)]
    fn count_death(&mut self) -> Option<Class> {
        let class = self.object().isa().load().class_if_set();
        *self.stripe.freed.to_mut().entry(class.map_or(0, Class::address)).or_default() += 1;
        class
    }

    #[inline(always)]
    fn give_back(self) {
        self.stripe.unused.push(self.record);
    }
}

#[inline(always)]
fn block_of(object: usize) -> Option<Block> {
    blocks::at(object).or_else(|| blocks::at(object.wrapping_sub(HEADER)))
}

#[inline(always)]
pub fn object_in(block: Block, record: &Record) -> Object {
    // Asked in this order, since the record is often not in the CPU's cache.
    let address = block.start() + if abi::is_gcc() && record.has_header() { HEADER } else { 0 };
    // SAFETY: records are made only for objects, and no block is at zero.
    unsafe { Object::from_memory(NonNull::new_unchecked(with_exposed_provenance_mut(address))) }
}

pub fn next_serial() -> u64 {
    NEXT_SERIAL.load(Relaxed)
}

/// Gives a new object its record, unless it is in no block of its own.
#[inline(always)]
pub fn begin(object: Object, size: usize, allocation: Event) {
    let Some(block) = block_of(object.address()) else { return };
    let (Note::Bits(_), Ok(size)) = (block.note(), u32::try_from(size)) else { return };
    debug_assert!(!block.is_freed(), "an object is born in freed memory");
    let has_header = block.start() != object.address();
    debug_assert!(!has_header || abi::is_gcc());
    if object.address() + size as usize > block.range().end {
        return;
    }
    let serial = if is_only_thread() {
        NEXT_SERIAL.store(next_serial() + 1, Relaxed);
        next_serial() - 1
    } else {
        NEXT_SERIAL.fetch_add(1, Relaxed)
    };
    let mut stripe = LIVE.lock(block.start() / NEIGHBOURHOOD);
    let record = stripe.unused.pop().unwrap_or_else(|| stripe.refill());
    if let Some(next) = stripe.unused.last() {
        arch::prefetch(std::ptr::from_ref(&**next).addr());
    }
    record.begin(serial, size, has_header, allocation);
    block.set_note(Note::Record(std::ptr::from_mut(record).expose_provenance()));
}

impl Stripe {
    #[cold]
    fn refill(&mut self) -> &'static mut Record {
        let (first, rest) = vec![Record::default(); BATCH].leak().split_at_mut(1);
        self.unused.extend(rest.iter_mut().rev());
        &mut first[0]
    }
}

/// Absent unless the object is alive, and the runtime allocated it.
#[inline(always)]
pub fn with<T>(object: Object, action: impl FnOnce(&mut Record) -> T) -> Option<T> {
    at(object.address(), |_, record| action(record))
}

/// For an object that is in the quarantine.
pub fn with_dead<T>(object: Object, action: impl FnOnce(&mut Record) -> T) -> Option<T> {
    lock(block_of(object.address())?, |it| {
        (it.block.is_freed() && it.object() == object).then(|| action(it.record))
    })
}

/// Whether its object is alive or dead.
#[inline(always)]
pub fn of_block<T>(block: Block, action: impl FnOnce(&mut Record) -> T) -> Option<T> {
    lock(block, |locked| Some(action(locked.record)))
}

/// The object is gone, and its block goes on as plain memory.
pub fn end(object: Object) {
    let Some(block) = block_of(object.address()) else { return };
    lock_living(object.address(), block, |mut locked| {
        locked.count_death();
        locked.block.set_note(Origin::new(locked.record.allocation().moment()).note());
        locked.give_back();
    });
}

/// [`Block::mark_freed`] for an object's block. `last_look` is shown the object as it dies.
#[inline(always)]
pub fn mark_freed<T>(
    block: Block,
    last_look: impl FnOnce(Object, Option<Class>, &mut Record) -> T,
) -> Option<(Block, T)> {
    lock(
        block,
        #[inline(always)]
        |mut locked| {
            let freed = locked.block.mark_freed()?;
            let class = locked.count_death();
            Some((freed, last_look(locked.object(), class, locked.record)))
        },
    )
}

/// For a freed block, which goes on as plain memory.
#[inline(always)]
pub fn forget(block: Block) {
    lock(block, |locked| {
        debug_assert!(locked.block.is_freed(), "a living object loses its record");
        locked.block.set_note(Origin::UNKNOWN.note());
        locked.give_back();
        Some(())
    });
}

/// `realloc` has copied the object in `from` to `to`, which is plain memory so far.
pub fn relocate(from: Block, to: Block) {
    let record = lock(from, |locked| {
        locked.block.set_note(to.note());
        locked.record.resize(to.size());
        Some(locked.block.note())
    });
    if let Some(record) = record {
        to.set_note(record);
    }
}

/// Like `with`, but calls `first` while the record is on its way to the CPU's cache.
#[inline(always)]
pub fn with_after<T: Copy>(
    object: Object,
    first: impl FnOnce() -> T,
    action: impl FnOnce(&mut Record, T),
) -> T {
    let block = block_of(object.address());
    if let Some(block) = block {
        prefetch_of_block(block);
    }
    let value = first();
    if let Some(block) = block {
        lock_living(
            object.address(),
            block,
            #[inline(always)]
            |locked| action(locked.record, value),
        );
    }
    value
}

#[inline(always)]
pub fn prefetch_of_block(block: Block) {
    if let Note::Record(address) = block.note() {
        arch::prefetch(address);
        arch::prefetch(address + size_of::<Record>() / 2);
        arch::prefetch(address + size_of::<Record>() - 1);
    }
}

/// By the address of the class that they had at the end, which may since have been disposed of.
pub fn freed_by_class() -> Vec<(usize, u64)> {
    let mut freed = HashMap::new();
    for stripe in LIVE.iter() {
        for (&class, count) in stripe.lock().freed.iter() {
            *freed.entry(class).or_default() += count;
        }
    }
    freed.into_iter().collect()
}

/// Visits the living objects in the order of their addresses. `visit` runs under a lock, which keeps
/// the object's memory from being freed.
pub fn for_each(visit: impl FnMut(Object, &Record)) {
    for_each_near(0, usize::MAX, visit);
}

/// Like `for_each`, for the objects that begin within `distance` bytes of `address`.
pub fn for_each_near(address: usize, distance: usize, mut visit: impl FnMut(Object, &Record)) {
    let near = address.saturating_sub(distance)..address.saturating_add(distance);
    for block in blocks::starting_in(near).filter(|block| !block.is_freed()) {
        lock(block, |it| (!it.block.is_freed()).then(|| visit(it.object(), it.record)));
    }
}

/// Like `with`, for any word that may be the address of an object.
#[inline(always)]
pub fn at<T>(address: usize, action: impl FnOnce(Object, &mut Record) -> T) -> Option<T> {
    lock_living(address, block_of(address)?, |locked| action(locked.object(), locked.record))
}

/// The living object that `address` lies in, and the offset there.
pub fn containing(address: usize) -> Option<(Object, usize)> {
    let object =
        lock(blocks::containing(address)?, |it| (!it.block.is_freed()).then(|| it.object()))?;
    Some((object, address.checked_sub(object.address())?))
}
