//! A method cache: read without a lock, and written by one thread at a time.
//!
//! It is a table of (key, value) buckets, probed forwards from `key & mask`. A short tail follows
//! the last home bucket, and the tail's last bucket stays empty, so a probe never wraps. The
//! assembly sends repeat [`Cache::get`], and rely on the same three rules:
//!
//! - A table only grows, and the old ones are kept. The mask is read before the table and written
//!   after it, so a reader's mask is never too wide. One that is too narrow can only miss.
//! - A bucket belongs to one key for good. The value is written before the key.
//! - A flush sets a bit in the key, and a refill clears it. A reader that overlaps either gets the
//!   old value or the new one, and never another selector's.

use crate::object::SelectorKey;
use crate::sys::atomic::{AtomicPtr, AtomicUsize};
use std::ffi::c_void;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

#[derive(Default)]
#[repr(C, align(16))]
pub struct Bucket {
    key: AtomicUsize,
    value: AtomicUsize,
}

const EMPTY: usize = 0;
const STALE: usize = 1;
const FIRST_SIZE: usize = 8;
const TAIL: usize = 4;

/// The two words that readers see. Both are zero until the first fill.
#[derive(Clone, Copy)]
pub struct Cache<'a> {
    pub table: &'a AtomicPtr<c_void>,
    /// Selects a home bucket's byte offset.
    pub mask: &'a AtomicUsize,
}

impl Cache<'_> {
    /// A mask, and a table that it fits.
    #[inline(always)]
    pub fn mask_and_table(self) -> (usize, *const Bucket) {
        // Acquire: pairs with `Writer::grow`, so the table is at least as new as the mask.
        let mask = self.mask.load(Acquire);
        // Acquire: pairs with `Writer::grow`, and publishes the buckets.
        (mask, self.table.load(Acquire).cast())
    }

    #[inline(always)]
    pub fn get(self, key: usize) -> Option<usize> {
        let (mask, table) = self.mask_and_table();
        if table.is_null() {
            return None;
        }
        // SAFETY: the mask fits the table, an empty bucket ends every probe, and the writer keeps
        // every table for as long as the cache exists.
        unsafe {
            let mut bucket = table.byte_add(key & mask);
            loop {
                // Acquire: pairs with `place`, and publishes the value.
                let found = (*bucket).key.load(Acquire);
                if found == key {
                    // Acquire: pairs with a refill in `place`, and publishes what it points to.
                    return Some((*bucket).value.load(Acquire));
                }
                std::hint::cold_path();
                if found == EMPTY {
                    return None;
                }
                bucket = bucket.add(1);
            }
        }
    }
}

/// Owns a cache's tables. It must outlive every reader. Its own loads are relaxed, since no other
/// thread writes.
#[derive(Default)]
pub struct Writer {
    /// The last is the current one.
    tables: Vec<Vec<Bucket>>,
    used: usize,
}

fn home_count(table: &[Bucket]) -> usize {
    table.len().saturating_sub(TAIL)
}

/// The buckets that `key` may occupy, in probing order.
fn probe(table: &[Bucket], key: usize) -> &[Bucket] {
    match home_count(table) {
        0 => &[],
        homes => &table[key / size_of::<Bucket>() % homes..table.len() - 1],
    }
}

fn bucket_for(table: &[Bucket], key: usize) -> Option<&Bucket> {
    let is_free_for_it = |held: usize| held == EMPTY || held & !STALE == key;
    probe(table, key).iter().find(|bucket| is_free_for_it(bucket.key.load(Relaxed)))
}

fn place(bucket: &Bucket, key: usize, value: usize) {
    // Release, twice: each pairs with its load in `Cache::get`.
    bucket.value.store(value, Release);
    bucket.key.store(key, Release);
}

fn flush(bucket: &Bucket) {
    // Relaxed: it publishes nothing, and a reader that is ordered after the change sees it.
    bucket.key.store(bucket.key.load(Relaxed) | STALE, Relaxed);
}

fn is_taken(bucket: &&Bucket) -> bool {
    bucket.key.load(Relaxed) != EMPTY
}

impl Writer {
    fn current(&self) -> &[Bucket] {
        self.tables.last().map_or(&[], |table| table)
    }

    #[cfg(test)]
    pub fn table_count(&self) -> usize {
        self.tables.len()
    }

    pub fn fill(&mut self, cache: Cache, key: SelectorKey, value: usize) {
        loop {
            let table = self.current();
            if let Some(bucket) = bucket_for(table, key.bits()) {
                let used = self.used + usize::from(!is_taken(&bucket));
                // Away from home a key costs each send a badly predicted branch, so that is
                // accepted only in a table with plenty of room.
                let is_at_home = std::ptr::eq(bucket, &probe(table, key.bits())[0]);
                let spread = if is_at_home || used == self.used { 2 } else { 4 };
                if used * spread <= home_count(table) {
                    place(bucket, key.bits(), value);
                    self.used = used;
                    return;
                }
            }
            self.grow(cache);
        }
    }

    fn grow(&mut self, cache: Cache) {
        let mut homes = FIRST_SIZE.max(home_count(self.current()) * 2);
        let table = loop {
            let table: Vec<Bucket> = (0..homes + TAIL).map(|_| Bucket::default()).collect();
            let copied = self.current().iter().filter(is_taken).try_for_each(|old| {
                let key = old.key.load(Relaxed);
                bucket_for(&table, key & !STALE).map(|new| place(new, key, old.value.load(Relaxed)))
            });
            match copied {
                Some(()) => break table,
                None => homes *= 2,
            }
        };
        // Release, twice: each pairs with its load in `Cache::get`.
        cache.table.store(table.as_ptr().cast_mut().cast(), Release);
        cache.mask.store((homes - 1) * size_of::<Bucket>(), Release);
        self.tables.push(table);
    }

    /// Forgets every variant of one name.
    pub fn flush_name(&mut self, key: SelectorKey) {
        let name_of = |bits: usize| bits / size_of::<Bucket>();
        let run = probe(self.current(), key.bits()).iter().take_while(is_taken);
        run.filter(|bucket| name_of(bucket.key.load(Relaxed)) == name_of(key.bits()))
            .for_each(flush);
    }

    pub fn flush_all(&mut self) {
        self.current().iter().filter(is_taken).for_each(flush);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use std::collections::HashMap;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]
        #[test]
        fn behaves_like_a_map(steps in prop::collection::vec((0..40u8, 0..60u32, 0..3usize), 0..300)) {
            let (table, mask) = Default::default();
            let cache = Cache { table: &table, mask: &mask };
            let (mut writer, mut model) = (Writer::default(), HashMap::new());
            for (step, (action, index, variant)) in steps.into_iter().enumerate() {
                let key = SelectorKey::new(index).with_variant(variant);
                prop_assert_eq!(cache.get(key.bits()), model.get(&key).copied());
                match action {
                    0 => {
                        writer.flush_all();
                        model.clear();
                    }
                    1..10 => {
                        writer.flush_name(key);
                        model.retain(|held: &SelectorKey, _| held.index() != key.index());
                    }
                    _ => {
                        writer.fill(cache, key, step);
                        model.insert(key, step);
                    }
                }
            }
        }
    }

    #[test]
    fn flushing_and_refilling_takes_no_more_room() {
        let (table, mask) = Default::default();
        let mut writer = Writer::default();
        for round in 0..1000 {
            writer.fill(Cache { table: &table, mask: &mask }, SelectorKey::new(7), round);
            writer.flush_all();
        }
        assert_eq!(writer.table_count(), 1);
    }
}
