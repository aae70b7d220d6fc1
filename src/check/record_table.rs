//! Records by address. The checks spend most of their time waiting for memory, so this keeps the
//! records out of `malloc`'s way, and the entries of neighbouring objects near each other.

use super::records::Record;
use crate::sys::fork::Forkable;
use hashbrown::HashTable;

pub struct RecordTable {
    /// Each object's address, and its place in `records`.
    places: HashTable<(usize, usize)>,
    records: Vec<Record>,
    vacant: Vec<usize>,
}

impl Forkable for RecordTable {}

/// hashbrown picks a bucket by the low bits, and tells entries apart by the top seven.
#[inline(always)]
fn hash(address: usize) -> u64 {
    let mix = |word: usize| (word as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let (neighbourhood, position) = (address >> 9, (address >> 5) as u64 & 15);
    mix(address) & !0 << 57 | ((mix(neighbourhood) >> 32) + position)
}

impl RecordTable {
    pub const fn new() -> Self {
        Self { places: HashTable::new(), records: Vec::new(), vacant: Vec::new() }
    }

    /// Replaces the record of any earlier object there that the program freed behind our back.
    #[inline(always)]
    pub fn insert(&mut self, record: Record) {
        let address = record.object.address();
        let entry =
            self.places.entry(hash(address), |entry| entry.0 == address, |entry| hash(entry.0));
        let place = entry
            .or_insert_with(|| (address, self.vacant.pop().unwrap_or(self.records.len())))
            .get()
            .1;
        match self.records.get_mut(place) {
            Some(vacant) => *vacant = record,
            None => self.records.push(record),
        }
    }

    #[inline(always)]
    pub fn get(&mut self, address: usize) -> Option<&mut Record> {
        let &(_, place) = self.places.find(hash(address), |entry| entry.0 == address)?;
        Some(&mut self.records[place])
    }

    #[inline(always)]
    pub fn remove(&mut self, address: usize) -> Option<Record> {
        let ((_, place), _) =
            self.places.find_entry(hash(address), |entry| entry.0 == address).ok()?.remove();
        let record = self.records[place];
        self.vacant.push(place);
        if self.is_sparse() {
            self.compact();
        }
        Some(record)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Record> {
        self.places.iter().map(|&(_, place)| &self.records[place])
    }

    #[inline(always)]
    fn is_sparse(&self) -> bool {
        const SMALL_ENOUGH: usize = 4096;
        self.records.len() > SMALL_ENOUGH.max(self.places.len() * 16)
    }

    #[cold]
    fn compact(&mut self) {
        let old = std::mem::replace(self, Self::new());
        old.iter().for_each(|&record| self.insert(record));
    }
}
