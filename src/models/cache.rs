use super::{explore, race};
use crate::class::cache::{Bucket, Cache, Writer};
use crate::object::SelectorKey;
use std::sync::Arc;

/// What a reader finds for `wanted` while `change` is made to a cache that holds `filled`. Each
/// key's first value is its index plus 100.
fn read_during(
    filled: &'static [u32],
    wanted: u32,
    change: fn(&mut Writer, Cache),
    allowed: &[Option<usize>],
) {
    let allowed = allowed.to_vec();
    explore(move || {
        let words = Arc::new((Default::default(), Default::default()));
        let cache = Cache { table: &words.0, mask: &words.1 };
        let mut writer = Writer::default();
        filled.iter().for_each(|&index| fill(&mut writer, cache, index));
        let shared = words.clone();
        let read = move || Cache { table: &shared.0, mask: &shared.1 }.get(key(wanted).bits());
        let (found, ()) = race(read, || change(&mut writer, cache));
        assert!(allowed.contains(&found), "the reader found {found:?}");
    });
}

fn key(index: u32) -> SelectorKey {
    SelectorKey::new(index)
}

fn fill(writer: &mut Writer, cache: Cache, index: u32) {
    writer.fill(cache, key(index), index as usize + 100);
}

/// Keys that leave the first table with no room for another.
const FULL: &[u32] = &[1, 10, 11, 12];

fn grow(writer: &mut Writer, cache: Cache) {
    let tables = writer.table_count();
    fill(writer, cache, 5);
    assert_eq!(writer.table_count(), tables + 1, "choose keys that make the cache grow");
}

#[test]
fn a_read_against_a_fill() {
    read_during(&[], 1, |writer, cache| fill(writer, cache, 1), &[None, Some(101)]);
    read_during(&[1], 9, |writer, cache| fill(writer, cache, 9), &[None, Some(109)]);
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
        let mut writer = Writer::default();
        FULL.iter().for_each(|&index| fill(&mut writer, cache, index));
        let (old_mask, old_table) = cache.mask_and_table();
        let shared = words.clone();
        let read = move || Cache { table: &shared.0, mask: &shared.1 }.mask_and_table();
        let ((mask, table), ()) = race(read, || grow(&mut writer, cache));
        assert!(mask == old_mask || table != old_table, "the mask is too wide for the table");
    });
}

#[test]
fn a_read_against_a_flush_and_a_refill() {
    let replace = |writer: &mut Writer, cache: Cache| {
        writer.flush_name(key(1));
        fill(writer, cache, 9);
        writer.fill(cache, key(1), 7);
    };
    read_during(&[1], 1, replace, &[None, Some(101), Some(7)]);
}
