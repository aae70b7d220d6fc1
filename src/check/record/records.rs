//! The record of each object, from its birth until its memory leaves the quarantine. An object is a
//! block whose word in the table leads to a record.

use super::event::Event;
use super::origin::Origin;
use crate::check::process::blocks::{self, Block, Note};
use crate::object::{Class, Object};
use crate::sys::arch;
use crate::sys::fork::Forkable;
use crate::sys::lock::Guard;
use crate::sys::stripes::{Striped, striped};
use crate::sys::table::{Map, new_map};
use crate::sys::thread::is_only_thread;
use std::collections::HashMap;
use std::ptr::{NonNull, with_exposed_provenance_mut};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

pub use super::history::Record;

/// An object begins its block, or follows a header of this size.
pub const HEADER: usize = blocks::ALIGNMENT;
/// Neighbours share a lock, and so get neighbouring records.
const NEIGHBOURHOOD: usize = 64 << 10;
const BATCH: usize = 64;

/// Its lock guards the records of the blocks that begin in its neighbourhoods.
pub struct Stripe {
    /// Records are never freed.
    unused: Vec<&'static mut Record>,
    /// How many objects have died, by the address of their class.
    freed: Map<usize, u64>,
}

impl Forkable for Stripe {}

pub static LIVE: Striped<Stripe> = striped!(Stripe { unused: Vec::new(), freed: new_map() });
/// Relaxed: it guards no other data.
static NEXT_SERIAL: AtomicU64 = AtomicU64::new(0);

/// A block that has a record, under the lock for that.
struct Locked {
    stripe: Guard<'static, Stripe>,
    block: Block,
    record: &'static mut Record,
}

impl Locked {
    #[inline(always)]
    fn new(block: Block) -> Option<Self> {
        let Note::Record(_) = block.note() else { return None };
        let stripe = LIVE.lock(block.start() / NEIGHBOURHOOD);
        let block = block.again()?;
        let Note::Record(address) = block.note() else { return None };
        // SAFETY: `begin` gave the record to this block alone, and its lock is held.
        Some(Self { stripe, block, record: unsafe { &mut *with_exposed_provenance_mut(address) } })
    }

    /// For any word that may be the address of an object, living or dead.
    #[inline(always)]
    fn at(address: usize) -> Option<Self> {
        let locked = Self::new(block_of(address)?)?;
        (locked.object().address() == address).then_some(locked)
    }

    #[inline(always)]
    fn if_living(self) -> Option<Self> {
        (!self.block.is_freed()).then_some(self)
    }

    #[inline(always)]
    fn object(&self) -> Object {
        object_in(self.block, self.record)
    }

    /// The isa is not followed, since a program that calls `free` may have written over it.
    #[inline(always)]
    fn count_death(&mut self) {
        let class = self.object().isa().load().class_if_set();
        self.record.class_at_death = class;
        *self.stripe.freed.entry(class.map_or(0, Class::address)).or_default() += 1;
    }

    #[inline(always)]
    fn give_back(mut self) {
        self.record.end();
        self.stripe.unused.push(self.record);
    }
}

#[inline(always)]
fn block_of(object: usize) -> Option<Block> {
    blocks::at(object).or_else(|| blocks::at(object.wrapping_sub(HEADER)))
}

#[inline(always)]
pub fn object_in(block: Block, record: &Record) -> Object {
    let address = block.start() + if record.has_header() { HEADER } else { 0 };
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
    Locked::at(object.address())?.if_living().map(|locked| action(locked.record))
}

/// For an object that is in the quarantine.
pub fn with_dead<T>(object: Object, action: impl FnOnce(&mut Record) -> T) -> Option<T> {
    Locked::at(object.address()).filter(|it| it.block.is_freed()).map(|it| action(it.record))
}

/// Whether its object is alive or dead.
#[inline(always)]
pub fn of_block<T>(block: Block, action: impl FnOnce(&mut Record) -> T) -> Option<T> {
    Locked::new(block).map(|locked| action(locked.record))
}

/// The object is gone, and its block goes on as plain memory.
pub fn end(object: Object) {
    if let Some(mut locked) = Locked::at(object.address()).and_then(Locked::if_living) {
        locked.count_death();
        locked.block.set_note(Origin::new(locked.record.allocation().moment()).note());
        locked.give_back();
    }
}

/// [`Block::mark_freed`] for an object's block. `last_look` is shown the object as it dies.
#[inline(always)]
pub fn mark_freed<T>(
    block: Block,
    last_look: impl FnOnce(Object, &mut Record) -> T,
) -> Option<(Block, T)> {
    let mut locked = Locked::new(block)?;
    let freed = locked.block.mark_freed()?;
    locked.count_death();
    Some((freed, last_look(locked.object(), locked.record)))
}

/// [`Block::remove`] for any block.
#[inline(always)]
pub fn remove(block: Block) {
    let Some(locked) = Locked::new(block) else { return block.remove() };
    debug_assert!(locked.block.is_freed(), "a living object loses its record");
    locked.block.remove();
    locked.give_back();
}

/// `realloc` has copied the object in `from` to `to`, which is plain memory so far.
pub fn relocate(from: Block, to: Block) {
    let Some(locked) = Locked::new(from) else { return };
    locked.block.set_note(to.note());
    locked.record.resize(to.size());
    let record = locked.block.note();
    drop(locked);
    to.set_note(record);
}

/// Worth calling before a stack is taken for an event of the object.
#[inline(always)]
pub fn prefetch(object: Object) {
    if let Some(block) = block_of(object.address()) {
        prefetch_of_block(block);
    }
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
        for (&class, count) in &stripe.lock().freed {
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
        if let Some(locked) = Locked::new(block).and_then(Locked::if_living) {
            visit(locked.object(), locked.record);
        }
    }
}

/// Like `with`, for any word that may be the address of an object.
pub fn at<T>(address: usize, action: impl FnOnce(Object, &Record) -> T) -> Option<T> {
    Locked::at(address)?.if_living().map(|locked| action(locked.object(), locked.record))
}

/// The living object that `address` lies in, and the offset there.
pub fn containing(address: usize) -> Option<(Object, usize)> {
    let object = Locked::new(blocks::containing(address)?)?.if_living()?.object();
    Some((object, address.checked_sub(object.address())?))
}
