//! Records by address.
//!
//! A hash table leads from each 64 KiB of the heap to an array with an entry for every 16 bytes,
//! which is the least that an object takes. Neighbours so share cache lines, the object around an
//! address is a short scan away, and no word here looks like a pointer to an object.

mod arena;
mod vacancies;

use super::event::Event;
use super::history::Record;
use crate::sys::arch::prefetch;
use crate::sys::fork::Forkable;
use crate::sys::pages::Pages;
use crate::sys::table::{Map, WordHasher, new_map};
use std::hash::BuildHasherDefault;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use vacancies::Vacancies;

pub const REGION_BITS: u32 = 16;
const ENTRIES: usize = 1 << (REGION_BITS - 4);
/// Records are allocated this many at a time, and never move.
const CHUNK: usize = vacancies::GROUP;

/// Zero for no object. Otherwise its place, plus one, and below that the bit of its address that
/// is worth 8.
#[derive(Clone, Copy, Default)]
struct Entry(u32);

impl Entry {
    #[inline(always)]
    fn new(address: usize, place: usize) -> Self {
        Self((place as u32 + 1) << 1 | (address >> 3 & 1) as u32)
    }

    #[inline(always)]
    fn place(self) -> Option<usize> {
        (self.0 as usize >> 1).checked_sub(1)
    }

    fn address(self, region: usize, index: usize) -> usize {
        region << REGION_BITS | index << 4 | (self.0 as usize & 1) << 3
    }
}

pub struct RecordTable {
    regions: Map<usize, &'static mut [Entry; ENTRIES]>,
    chunks: Vec<&'static mut [Record; CHUNK]>,
    vacancies: Vacancies,
    /// How many objects have been freed, by the address of their class. In `malloc`'s memory, an
    /// entry could pass for the isa or the header of an object that the program had freed there.
    pub freed: Map<usize, u64, WordHasher, Pages>,
}

impl Forkable for RecordTable {}

#[inline(always)]
fn split(address: usize) -> (usize, usize) {
    (address >> REGION_BITS, (address >> 4) % ENTRIES)
}

/// The complement of the address of a region's entries, or of another region's. Relaxed: it is only
/// for prefetching.
fn hint(region: usize) -> &'static AtomicUsize {
    static HINTS: [AtomicUsize; 4096] = [const { AtomicUsize::new(0) }; _];
    &HINTS[region % HINTS.len()]
}

/// Starts to fetch the entry for `address`. It takes no lock.
#[inline(always)]
pub fn prefetch_entry(address: usize) {
    let (region, index) = split(address);
    prefetch((!hint(region).load(Relaxed)).wrapping_add(index * size_of::<Entry>()));
}

#[cold]
fn new_region(region: usize) -> &'static mut [Entry; ENTRIES] {
    let entries = arena::array::<Entry, ENTRIES>();
    hint(region).store(!entries.as_ptr().addr(), Relaxed);
    entries
}

impl RecordTable {
    pub const fn new() -> Self {
        Self {
            regions: new_map(),
            chunks: Vec::new(),
            vacancies: Vacancies::new(),
            freed: Map::with_hasher_in(BuildHasherDefault::new(), Pages),
        }
    }

    /// Replaces the record of any earlier object there that the program freed behind our back.
    #[inline(always)]
    pub fn insert(&mut self, address: usize, serial: u64, size: usize, allocation: Event) {
        let (region, index) = split(address);
        let entry = &mut self.regions.entry(region).or_insert_with(|| new_region(region))[index];
        let place = entry.place().or_else(|| self.vacancies.take());
        let place = place.unwrap_or_else(|| {
            self.chunks.push(arena::array());
            self.vacancies.grow_and_take()
        });
        *entry = Entry::new(address, place);
        let record = &mut self.chunks[place / CHUNK][place % CHUNK];
        record.begin(serial, size, allocation);
        // Its neighbours are likely to be next.
        prefetch(std::ptr::from_ref(record).wrapping_add(2).addr());
    }

    #[inline(always)]
    pub fn get(&mut self, address: usize) -> Option<&mut Record> {
        let (region, index) = split(address);
        let place = self.regions.get(&region)?[index].place()?;
        Some(&mut self.chunks[place / CHUNK][place % CHUNK])
    }

    /// The record is left where it is, and is not even read, until its place is used again.
    #[inline(always)]
    pub fn remove(&mut self, address: usize) -> Option<&mut Record> {
        let (region, index) = split(address);
        let place = std::mem::take(&mut self.regions.get_mut(&region)?[index]).place()?;
        self.vacancies.add(place);
        Some(&mut self.chunks[place / CHUNK][place % CHUNK])
    }

    pub fn regions(&self) -> impl Iterator<Item = usize> {
        self.regions.keys().copied()
    }

    /// The objects that begin in `region` at or below `limit`, lowest first, with their addresses.
    pub fn objects(
        &self,
        region: usize,
        limit: usize,
    ) -> impl DoubleEndedIterator<Item = (usize, &Record)> {
        let length = if split(limit).0 == region { split(limit).1 + 1 } else { ENTRIES };
        let entries = self.regions.get(&region).map_or(&[][..], |entries| &entries[..length]);
        entries.iter().enumerate().filter_map(move |(index, entry)| {
            let (place, address) = (entry.place()?, entry.address(region, index));
            (address <= limit).then(|| (address, &self.chunks[place / CHUNK][place % CHUNK]))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn records_survive_the_removal_of_their_neighbours() {
        const OBJECTS: usize = 20_000;
        let (mut table, address) = (RecordTable::new(), |serial: usize| 0x5000_0008 + serial * 24);
        for serial in 0..OBJECTS {
            table.insert(address(serial), serial as u64, 24, Event::default());
        }
        let inside = address(5000) + 23;
        let before = table.objects(inside >> REGION_BITS, inside).next_back();
        assert_eq!(before.map(|(at, record)| (at, record.serial())), Some((address(5000), 5000)));
        // The stride visits each once, in an order that has nothing to do with the table's.
        for serial in (0..OBJECTS).map(|step| step * 7919 % OBJECTS) {
            assert_eq!(table.remove(address(serial)).map(|it| it.serial()), Some(serial as u64));
            assert!(table.get(address(serial)).is_none());
        }
        assert!(table.regions().all(|region| table.objects(region, usize::MAX).count() == 0));
    }
}
