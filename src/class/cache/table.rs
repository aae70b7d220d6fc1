//! A cache: read without a lock, and written by one thread at a time.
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
//!
//! A key is even and not zero. Keys that differ only in their low four bits are *variants* of one
//! name, and are flushed together.

use super::memory::Recycler;
use crate::sys::atomic::{AtomicPtr, AtomicUsize};
use std::cell::Cell;
use std::ffi::c_void;
use std::ptr::NonNull;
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

/// Storage for the words of a [`Cache`].
#[derive(Default)]
pub struct CacheWords(AtomicPtr<c_void>, AtomicUsize);

impl CacheWords {
    pub const fn new() -> Self {
        // SAFETY: zero is valid for both, as it is in a class. A model's atomics have no const `new`.
        unsafe { std::mem::zeroed() }
    }

    #[inline(always)]
    pub fn cache(&self) -> Cache<'_> {
        Cache { table: &self.0, mask: &self.1 }
    }
}

impl Cache<'_> {
    /// A mask, and a table that it fits.
    #[inline(always)]
    pub fn mask_and_table(self) -> (usize, *const Bucket) {
        // Acquire: pairs with `grow`, so the table is at least as new as the mask.
        let mask = self.mask.load(Acquire);
        // Acquire: pairs with `grow`, and publishes the buckets.
        (mask, self.table.load(Acquire).cast())
    }

    #[inline(always)]
    pub fn get(self, key: usize) -> Option<usize> {
        let (mask, table) = self.mask_and_table();
        if table.is_null() {
            return None;
        }
        // SAFETY: the mask fits the table, an empty bucket ends every probe, and every
        // table is kept for as long as the cache exists.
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

/// Lies just before a table's first bucket, and is the writer's alone.
#[repr(C, align(16))]
struct Header {
    older: Option<NonNull<Header>>,
    homes: u32,
    used: Cell<u32>,
}

const _: () = assert!(size_of::<Header>() == size_of::<Bucket>());

/// How many home buckets a table must have for each key, once one is away from its home.
#[derive(Clone, Copy)]
pub enum Room {
    Tight = 2,
    /// For sends, where a key that is away from home costs a badly predicted branch.
    Ample = 4,
}

fn table_size(homes: usize) -> usize {
    size_of::<Header>() + (homes + TAIL) * size_of::<Bucket>()
}

fn home_count(table: &[Bucket]) -> usize {
    table.len().saturating_sub(TAIL)
}

/// The buckets that `key` may occupy, in probing order.
fn probe(table: &[Bucket], key: usize) -> &[Bucket] {
    match home_count(table) {
        0 => &[],
        homes => &table[(key / size_of::<Bucket>()) & (homes - 1)..table.len() - 1],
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

/// The buckets of every variant of `key`.
fn variants(table: &[Bucket], key: usize) -> impl Iterator<Item = &Bucket> {
    let name_of = |key: usize| key / size_of::<Bucket>();
    let run = probe(table, key).iter().take_while(is_taken);
    run.filter(move |bucket| name_of(bucket.key.load(Relaxed)) == name_of(key))
}

/// # Safety
/// `header` must be that of a table which outlives the result.
unsafe fn parts<'a>(header: NonNull<Header>) -> (&'a Header, &'a [Bucket]) {
    // SAFETY: the buckets follow the header.
    unsafe {
        let length = header.as_ref().homes as usize + TAIL;
        (header.as_ref(), std::slice::from_raw_parts(header.add(1).cast().as_ptr(), length))
    }
}

/// The writer's side. Each call takes the recycler to show that no other thread writes, so its
/// loads are relaxed.
impl<'a> Cache<'a> {
    fn header(self) -> Option<NonNull<Header>> {
        // SAFETY: a header lies before each table.
        NonNull::new(self.table.load(Relaxed)).map(|table| unsafe { table.cast().sub(1) })
    }

    fn current(self) -> Option<(&'a Header, &'a [Bucket])> {
        // SAFETY: every table is kept for as long as the cache exists.
        self.header().map(|header| unsafe { parts(header) })
    }

    fn buckets(self) -> &'a [Bucket] {
        self.current().map_or(&[], |(_, buckets)| buckets)
    }

    /// False if there is no memory for it.
    pub fn fill(self, memory: &mut Recycler, key: usize, value: usize, room: Room) -> bool {
        loop {
            if let Some((header, table)) = self.current()
                && let Some(bucket) = bucket_for(table, key)
            {
                let is_new = !is_taken(&bucket);
                let used = header.used.get() + u32::from(is_new);
                let is_at_home = std::ptr::eq(bucket, &probe(table, key)[0]);
                let room = if is_at_home || !is_new { Room::Tight } else { room };
                if used as usize * room as usize <= home_count(table) {
                    // A signal handler may have jumped out of `grow` just before it did this.
                    self.set_mask(home_count(table));
                    place(bucket, key, value);
                    header.used.set(used);
                    return true;
                }
            }
            if !self.grow(memory, home_count(self.buckets()) * 2) {
                return false;
            }
        }
    }

    /// Makes room for `count` keys at once. False if there is no memory for them.
    pub fn reserve(self, memory: &mut Recycler, count: usize) -> bool {
        let homes = (count * Room::Tight as usize).next_power_of_two();
        homes <= home_count(self.buckets()) || self.grow(memory, homes)
    }

    fn grow(self, memory: &mut Recycler, homes: usize) -> bool {
        let homes = homes.max(FIRST_SIZE);
        let Ok(count) = u32::try_from(homes) else { return false };
        let Some(block) = memory.take(table_size(homes)) else { return false };
        let (header, used) =
            (block.cast::<Header>(), self.current().map_or(0, |it| it.0.used.get()));
        // SAFETY: the block is ours, and has room for a header and for buckets, which may be zero.
        let (_, table) = unsafe {
            block.write_bytes(0, table_size(homes));
            header.write(Header { older: self.header(), homes: count, used: Cell::new(used) });
            parts(header)
        };
        let copied = self.buckets().iter().filter(is_taken).try_for_each(|old| {
            let key = old.key.load(Relaxed);
            bucket_for(table, key & !STALE).map(|new| place(new, key, old.value.load(Relaxed)))
        });
        if copied.is_none() {
            // SAFETY: no reader has seen it.
            unsafe { memory.give_back(block, table_size(homes)) };
            return self.grow(memory, homes * 2);
        }
        // Release: pairs with its load in `Cache::get`.
        self.table.store(header.as_ptr().wrapping_add(1).cast(), Release);
        self.set_mask(homes);
        true
    }

    fn set_mask(self, homes: usize) {
        let mask = (homes - 1) * size_of::<Bucket>();
        if self.mask.load(Relaxed) != mask {
            // Release: pairs with its load in `Cache::get`.
            self.mask.store(mask, Release);
        }
    }

    pub fn get_even_if_flushed(self, _: &Recycler, key: usize) -> Option<usize> {
        bucket_for(self.buckets(), key).filter(is_taken).map(|bucket| bucket.value.load(Relaxed))
    }

    /// Forgets every variant of one name.
    pub fn flush(self, _: &Recycler, key: usize) {
        variants(self.buckets(), key).for_each(flush);
    }

    pub fn flush_all(self, _: &Recycler) {
        self.buckets().iter().filter(is_taken).for_each(flush);
    }

    /// Gives `new` to each variant of one name whose value is `old`.
    pub fn replace(self, _: &Recycler, key: usize, old: usize, new: usize) {
        for bucket in variants(self.buckets(), key).filter(|it| it.value.load(Relaxed) == old) {
            // Release: pairs with `Cache::get`.
            bucket.value.store(new, Release);
        }
    }

    /// Flushed ones too.
    ///
    /// # Safety
    /// No other thread may be writing.
    pub unsafe fn values(self) -> impl Iterator<Item = usize> {
        self.buckets().iter().filter(is_taken).map(|bucket| bucket.value.load(Relaxed))
    }

    /// # Safety
    /// Nothing may use the cache again.
    pub unsafe fn free(self, memory: &mut Recycler) {
        let mut next = self.header();
        while let Some(header) = next {
            // SAFETY: the caller's promise, and `grow` took a block of this size.
            unsafe {
                let Header { older, homes, .. } = header.read();
                memory.give_back(header.cast(), table_size(homes as usize));
                next = older;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::object::SelectorKey;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use std::collections::HashMap;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]
        #[test]
        fn behaves_like_a_map(steps in prop::collection::vec((0..40u8, 0..60u32, 0..3usize), 0..300)) {
            let (words, memory) = (CacheWords::default(), &mut Recycler::for_test());
            let (cache, mut model) = (words.cache(), HashMap::new());
            for (step, (action, index, variant)) in steps.into_iter().enumerate() {
                let key = SelectorKey::new(index).with_variant(variant);
                prop_assert_eq!(cache.get(key.bits()), model.get(&key).copied());
                match action {
                    0 => {
                        cache.flush_all(memory);
                        model.clear();
                    }
                    1..10 => {
                        cache.flush(memory, key.bits());
                        model.retain(|held: &SelectorKey, _| held.index() != key.index());
                    }
                    10..15 => if let Some(&old) = model.get(&key) {
                        cache.replace(memory, key.bits(), old, step);
                        model.insert(key, step);
                    },
                    _ => {
                        prop_assert!(cache.fill(memory, key.bits(), step, Room::Ample));
                        model.insert(key, step);
                    }
                }
            }
        }
    }

    #[test]
    fn flushing_refilling_and_freeing_take_no_more_room() {
        let (memory, mut first) = (&mut Recycler::for_test(), None);
        for _ in 0..3 {
            let words = CacheWords::default();
            for round in 0..1000 {
                words.cache().fill(memory, SelectorKey::new(7).bits(), round, Room::Ample);
                words.cache().flush_all(memory);
            }
            let header = words.cache().header();
            assert_eq!(*first.get_or_insert(header), header);
            // SAFETY: this is its last use.
            unsafe { words.cache().free(memory) };
        }
    }
}
