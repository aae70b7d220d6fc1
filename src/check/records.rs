//! What is known of each object that the runtime allocated, from birth until it is freed.

use super::introspect::KnownClasses;
use super::leaks::captures::Owned;
use super::record_table::RecordTable;
use super::stack::Depth;
use super::thread::Moment;
use crate::object::{Class, Object};
use crate::sys::lock::Guard;
use crate::sys::stripes::{Striped, striped};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

const HISTORY: u32 = 12;

#[derive(Clone, Copy, PartialEq, Eq, Default)]
pub enum Action {
    #[default]
    Retain,
    Release,
    Autorelease,
    /// Offered as a return value. An autorelease follows if the caller does not claim it.
    Return,
    /// A release by a pool.
    Drain,
    /// Freed without a last release.
    Dispose,
}

impl Action {
    pub fn name(self) -> &'static str {
        match self {
            Self::Retain => "retain",
            Self::Release => "release",
            Self::Autorelease => "autorelease",
            Self::Return => "return",
            Self::Drain => "drain",
            Self::Dispose => "dispose",
        }
    }
}

#[derive(Clone, Copy, Default)]
pub struct Event {
    pub moment: Moment,
    /// Afterwards. It saturates.
    pub count: u8,
    pub action: Action,
}

#[derive(Clone, Copy)]
#[repr(C)] // So that the fields used most lie next to the first events.
pub struct Record {
    pub object: Object,
    /// The variables outside any stack that strong stores most recently put it in.
    pub stored_in: [usize; 2],
    /// For a block.
    pub owned_captures: Owned,
    /// The class may since have been disposed of; see [`KnownClasses`].
    pub class: Class,
    pub size: usize,
    /// Older objects have lower ones.
    pub serial: u64,
    pub allocation: Moment,
    /// It is dead, and the pool that still held it is about to release it.
    pub expects_release: bool,
    /// How many pool slots hold it.
    pub pooled: u32,
    /// How many events it has had, less some multiple of `HISTORY` once that many have passed.
    pub events: u32,
    history: [Event; HISTORY as usize],
}

impl Record {
    #[inline(always)]
    pub fn new(object: Object, class: Class, size: usize, serial: u64, allocation: Moment) -> Self {
        Self {
            object,
            stored_in: [0; 2],
            owned_captures: Owned::default(),
            class,
            size,
            serial,
            allocation,
            expects_release: false,
            pooled: 0,
            events: 0,
            history: Default::default(),
        }
    }

    /// Takes the present value of `events`, and returns the new one.
    #[inline(always)]
    pub fn add_after(&mut self, events: u32, event: Event) -> u32 {
        self.history[(events % HISTORY) as usize] = event;
        self.events = if events < 2 * HISTORY { events + 1 } else { HISTORY + 1 };
        self.events
    }

    /// Oldest first.
    pub fn history(&self) -> impl DoubleEndedIterator<Item = Event> {
        let kept = self.events.saturating_sub(HISTORY)..self.events;
        kept.map(|index| self.history[(index % HISTORY) as usize])
    }

    pub fn has_whole_history(&self) -> bool {
        self.events <= HISTORY
    }
}

pub static LIVE: Striped<RecordTable> = striped!(RecordTable::new());
/// Relaxed, and not even a read-modify-write: equal serials do no harm.
static NEXT_SERIAL: AtomicU64 = AtomicU64::new(0);

/// Neighbours share a stripe, since they tend to be used together.
#[inline(always)]
fn table_of(object: Object) -> Guard<'static, RecordTable> {
    LIVE.lock(object.address() >> 12)
}

pub fn next_serial() -> u64 {
    NEXT_SERIAL.load(Relaxed)
}

#[inline(always)]
pub fn begin(object: Object, size: usize) {
    let serial = next_serial();
    NEXT_SERIAL.store(serial + 1, Relaxed);
    let mut table = table_of(object);
    table.prefetch(object.address());
    table.insert(Record::new(object, object.class(), size, serial, Moment::now(Depth::Usual)));
}

#[inline(always)]
pub fn add_event(object: Object, action: Action, count: usize) {
    let mut table = table_of(object);
    table.prefetch(object.address());
    let moment = Moment::now(if count == 0 { Depth::Usual } else { Depth::Brief });
    let count = count.try_into().unwrap_or(u8::MAX);
    table.add_event(object.address(), Event { moment, count, action });
}

pub fn leave_pool(object: Object) {
    let mut table = table_of(object);
    table.draining = object.address();
    if let Some(record) = table.get(object.address()) {
        record.pooled = record.pooled.saturating_sub(1);
    }
}

/// Absent for an object that the runtime did not allocate.
#[inline(always)]
pub fn with<T>(object: Object, action: impl FnOnce(&mut Record) -> T) -> Option<T> {
    table_of(object).get(object.address()).map(action)
}

#[inline(always)]
pub fn end(object: Object) -> Option<Record> {
    table_of(object).remove(object.address())
}

/// `visit` runs under a lock, which keeps the object's memory from being freed.
pub fn for_each(mut visit: impl FnMut(&Record)) {
    LIVE.iter().for_each(|table| table.lock().iter().for_each(&mut visit));
}

/// The class of the object that `address` lies in, and the offset there.
pub fn holder_of(address: usize) -> Option<(Class, usize)> {
    let (classes, mut holder) = (KnownClasses::now(), None);
    for_each(|record| {
        let offset = address.wrapping_sub(record.object.address());
        if offset < record.size {
            holder = classes.of(record).map(|class| (class, offset));
        }
    });
    holder
}
