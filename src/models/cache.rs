use super::{explore, race};
use crate::class::cache::memory::Recycler;
use crate::class::cache::{Bucket, Cache, Room};
use crate::object::SelectorKey;
use std::sync::Arc;

/// What a reader finds for `wanted` while `change` is made to a cache that holds `filled`. Each
/// key's first value is its index plus 100.
fn read_during(
    filled: &'static [u32],
    wanted: u32,
    change: fn(&mut Recycler, Cache),
    allowed: &[Option<usize>],
) {
    let allowed = allowed.to_vec();
    explore(move || {
        let words = Arc::new((Default::default(), Default::default()));
        let cache = Cache { table: &words.0, mask: &words.1 };
        let mut memory = Recycler::for_test();
        filled.iter().for_each(|&index| fill(&mut memory, cache, index));
        let shared = words.clone();
        let read = move || Cache { table: &shared.0, mask: &shared.1 }.get(key(wanted).bits());
        let (found, ()) = race(read, || change(&mut memory, cache));
        assert!(allowed.contains(&found), "the reader found {found:?}");
    });
}

fn key(index: u32) -> SelectorKey {
    SelectorKey::new(index)
}

fn fill(memory: &mut Recycler, cache: Cache, index: u32) {
    cache.fill(memory, key(index).bits(), index as usize + 100, Room::Ample);
}

/// Keys that leave the first table with no room for another.
const FULL: &[u32] = &[1, 10, 11, 12];

fn grow(memory: &mut Recycler, cache: Cache) {
    let (_, table) = cache.mask_and_table();
    fill(memory, cache, 5);
    assert_ne!(cache.mask_and_table().1, table, "choose keys that make the cache grow");
}

#[test]
fn a_read_against_a_fill() {
    read_during(&[], 1, |memory, cache| fill(memory, cache, 1), &[None, Some(101)]);
    read_during(&[1], 9, |memory, cache| fill(memory, cache, 9), &[None, Some(109)]);
}

#[test]
fn a_read_against_growth() {
    // A key can be missed only if its home bucket moves, here from one of 8 to one of 16.
    let moves = |index: u32| key(index).bits() & (8 * size_of::<Bucket>()) != 0;
    assert!(moves(1) && !moves(10), "choose one key of each kind");
    read_during(FULL, 1, grow, &[None, Some(101)]);
    read_during(FULL, 10, grow, &[Some(110)]);
}

/// A probe with such a pair would leave the table, which `read_during` could take for a miss.
#[test]
fn a_reader_never_pairs_a_new_mask_with_an_old_table() {
    explore(|| {
        let words = Arc::new((Default::default(), Default::default()));
        let cache = Cache { table: &words.0, mask: &words.1 };
        let mut memory = Recycler::for_test();
        FULL.iter().for_each(|&index| fill(&mut memory, cache, index));
        let (old_mask, old_table) = cache.mask_and_table();
        let shared = words.clone();
        let read = move || Cache { table: &shared.0, mask: &shared.1 }.mask_and_table();
        let ((mask, table), ()) = race(read, || grow(&mut memory, cache));
        assert!(mask == old_mask || table != old_table, "the mask is too wide for the table");
    });
}

#[test]
fn a_read_against_a_flush_and_a_refill() {
    let replace = |memory: &mut Recycler, cache: Cache| {
        cache.flush(memory, key(1).bits());
        fill(memory, cache, 9);
        cache.fill(memory, key(1).bits(), 7, Room::Ample);
    };
    read_during(&[1], 1, replace, &[None, Some(101), Some(7)]);
}

#[test]
fn a_read_against_a_swizzle() {
    let swizzle =
        |memory: &mut Recycler, cache: Cache| cache.replace(memory, key(1).bits(), 101, 7);
    read_during(&[1], 1, swizzle, &[Some(101), Some(7)]);
}
