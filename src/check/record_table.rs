//! Records by address.
//!
//! A hash table leads from each 64 KiB of the heap to an array with an entry for every 16 bytes,
//! which is the least that an object takes. Neighbours so share cache lines, the object around an
//! address is a short scan away, and no word here looks like a pointer to an object.

use super::record::Record;
use crate::sys::fork::Forkable;
use crate::sys::table::{Map, new_map};

pub const REGION_BITS: u32 = 16;
const ENTRIES: usize = 1 << (REGION_BITS - 4);
/// Records are allocated this many at a time, and never move.
const CHUNK: usize = 128;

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
    regions: Map<usize, Box<[Entry; ENTRIES]>>,
    chunks: Vec<Box<[Record; CHUNK]>>,
    vacant: Vec<u32>,
    /// How many objects have been freed, by the address of their class.
    pub freed: Map<usize, u64>,
}

impl Forkable for RecordTable {}

#[inline(always)]
fn split(address: usize) -> (usize, usize) {
    (address >> REGION_BITS, (address >> 4) % ENTRIES)
}

/// Built on the heap, since the program's stack may be small.
#[cold]
#[inline(never)]
fn blank<T: Clone + Default, const N: usize>() -> Box<[T; N]> {
    vec![T::default(); N].try_into().ok().expect("it has that length")
}

impl RecordTable {
    pub const fn new() -> Self {
        Self { regions: new_map(), chunks: Vec::new(), vacant: Vec::new(), freed: new_map() }
    }

    /// Replaces the record of any earlier object there that the program freed behind our back.
    #[inline(always)]
    pub fn insert(&mut self, address: usize, record: Record) {
        let (region, index) = split(address);
        let entry = &mut self.regions.entry(region).or_insert_with(blank)[index];
        let place = entry.place().or_else(|| Some(self.vacant.pop()? as usize));
        let place = place.unwrap_or_else(|| {
            let first = self.chunks.len() * CHUNK;
            self.chunks.push(blank());
            self.vacant.extend((first + 1..first + CHUNK).rev().map(|place| place as u32));
            first
        });
        *entry = Entry::new(address, place);
        self.chunks[place / CHUNK][place % CHUNK] = record;
    }

    #[inline(always)]
    pub fn get(&mut self, address: usize) -> Option<&mut Record> {
        let (region, index) = split(address);
        let place = self.regions.get(&region)?[index].place()?;
        Some(&mut self.chunks[place / CHUNK][place % CHUNK])
    }

    #[inline(always)]
    pub fn remove(&mut self, address: usize) -> Option<Record> {
        let (region, index) = split(address);
        let place = std::mem::take(&mut self.regions.get_mut(&region)?[index]).place()?;
        self.vacant.push(place as u32);
        Some(self.chunks[place / CHUNK][place % CHUNK].take())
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
    use crate::check::event::Event;

    #[test]
    fn records_survive_the_removal_of_their_neighbours() {
        const OBJECTS: usize = 20_000;
        let (mut table, address) = (RecordTable::new(), |serial: usize| 0x5000_0008 + serial * 24);
        for serial in 0..OBJECTS {
            table.insert(address(serial), Record::new(serial as u64, 24, Event::default()));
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
