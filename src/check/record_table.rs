//! Records by address. The checks spend most of their time waiting for memory, so this is a table
//! whose one slot for an address can be fetched while the stack is being walked, and it keeps the
//! records out of `malloc`'s way.

use super::records::{Action, Event, Record};
use crate::sys::arch::prefetch;
use crate::sys::fork::Forkable;

#[derive(Clone, Copy, Default)]
struct Slot {
    /// Zero if the slot is free.
    address: usize,
    /// In `records`.
    place: u32,
    /// The record's own counter is brought up to date from this, so that adding an event only
    /// writes to the record and need not wait for it.
    events: u32,
}

pub struct RecordTable {
    /// Probed linearly. Their number is zero or a power of two, and at most half are in use.
    slots: Vec<Slot>,
    records: Vec<Record>,
    vacant: Vec<u32>,
    /// The object that a pool has just let go of, whose next release is that pool's.
    pub draining: usize,
}

impl Forkable for RecordTable {}

impl RecordTable {
    pub const fn new() -> Self {
        Self { slots: Vec::new(), records: Vec::new(), vacant: Vec::new(), draining: 0 }
    }

    fn len(&self) -> usize {
        self.records.len() - self.vacant.len()
    }

    #[inline(always)]
    fn wrap(&self, index: usize) -> usize {
        index & self.slots.len().wrapping_sub(1)
    }

    /// Close neighbours get close slots.
    #[inline(always)]
    fn home(&self, address: usize) -> usize {
        self.wrap(((address >> 7).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) + (address >> 5 & 3))
    }

    #[inline(always)]
    pub fn prefetch(&self, address: usize) {
        prefetch(self.slots.as_ptr().wrapping_add(self.home(address)).addr());
    }

    /// The slot of `address`, or else the free one where it belongs.
    #[inline(always)]
    fn find(&self, address: usize) -> Result<usize, usize> {
        let mut index = self.home(address);
        loop {
            match self.slots.get(index).map_or(0, |slot| slot.address) {
                found if found == address => return Ok(index),
                0 => return Err(index),
                _ => index = self.wrap(index + 1),
            }
        }
    }

    /// Replaces the record of any earlier object there that the program freed behind our back.
    #[inline(always)]
    pub fn insert(&mut self, record: Record) {
        if self.len() * 2 >= self.slots.len() {
            self.resize();
        }
        let address = record.object.address();
        let (index, place) = match self.find(address) {
            Ok(index) => (index, self.slots[index].place),
            Err(index) => (index, self.vacant.pop().unwrap_or(self.records.len() as u32)),
        };
        self.slots[index] = Slot { address, place, events: record.events };
        match self.records.get_mut(place as usize) {
            Some(vacant) => *vacant = record,
            None => self.records.push(record),
        }
    }

    #[inline(always)]
    pub fn get(&mut self, address: usize) -> Option<&mut Record> {
        let place = self.slots[self.find(address).ok()?].place;
        Some(&mut self.records[place as usize])
    }

    #[inline(always)]
    pub fn add_event(&mut self, address: usize, mut event: Event) {
        let Ok(index) = self.find(address) else { return };
        if event.action == Action::Release && self.draining == address {
            (event.action, self.draining) = (Action::Drain, 0);
        }
        let slot = &mut self.slots[index];
        slot.events = self.records[slot.place as usize].add_after(slot.events, event);
    }

    #[inline(always)]
    pub fn remove(&mut self, address: usize) -> Option<Record> {
        const SMALL_ENOUGH: usize = 4096;
        let index = self.find(address).ok()?;
        let place = self.slots[index].place;
        let record = self.records[place as usize];
        self.vacant.push(place);
        self.close_gap(index);
        if self.records.len() > SMALL_ENOUGH.max(self.len() * 16) {
            let old = std::mem::replace(self, Self::new());
            old.iter().for_each(|&record| self.insert(record));
        }
        Some(record)
    }

    /// Moves back each following slot that would otherwise be cut off from its home.
    #[inline(always)]
    fn close_gap(&mut self, mut gap: usize) {
        let mut index = self.wrap(gap + 1);
        while self.slots[index].address != 0 {
            let home = self.home(self.slots[index].address);
            if self.wrap(index.wrapping_sub(home)) >= self.wrap(index.wrapping_sub(gap)) {
                self.slots[gap] = self.slots[index];
                gap = index;
            }
            index = self.wrap(index + 1);
        }
        self.slots[gap] = Slot::default();
    }

    #[cold]
    fn resize(&mut self) {
        let larger = vec![Slot::default(); (self.slots.len() * 2).max(16)];
        for slot in std::mem::replace(&mut self.slots, larger) {
            if slot.address != 0
                && let Err(index) = self.find(slot.address)
            {
                self.slots[index] = slot;
            }
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &Record> {
        let used = self.slots.iter().filter(|slot| slot.address != 0);
        used.map(|slot| &self.records[slot.place as usize])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::check::thread::Moment;
    use crate::object::{Class, ClassLayout, Object};
    use std::ptr::NonNull;

    #[test]
    fn records_survive_the_removal_of_their_neighbours() {
        static CLASS: ClassLayout = ClassLayout::for_metaclass(c"Stand-in");
        let mut memory = vec![[0usize; 2]; 20_000];
        // SAFETY: the table never reads an object.
        let objects: Vec<_> = memory
            .iter_mut()
            .map(|words| unsafe { Object::from_memory(NonNull::from(words).cast()) })
            .collect();
        let mut table = RecordTable::new();
        for (size, &object) in objects.iter().enumerate() {
            table.insert(Record::new(
                object,
                Class::from_static(&CLASS),
                size,
                0,
                Moment::default(),
            ));
        }
        // The stride visits each once, in an order that has nothing to do with the table's.
        for size in (0..objects.len()).map(|step| step * 7919 % objects.len()) {
            let address = objects[size].address();
            assert_eq!(table.remove(address).map(|record| record.size), Some(size));
            assert!(table.get(address).is_none());
        }
        assert_eq!(table.iter().count(), 0);
        assert!(table.records.len() <= 4096);
    }
}
