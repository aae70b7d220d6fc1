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

#[test]
fn a_read_against_a_fill() {
    read_during(&[], 1, |writer, cache| fill(writer, cache, 1), &[None, Some(101)]);
    read_during(&[1], 9, |writer, cache| fill(writer, cache, 9), &[None, Some(109)]);
}

#[test]
fn a_read_against_growth() {
    let grow = |writer: &mut Writer, cache: Cache| fill(writer, cache, 5);
    const FILLED: &[u32] = &[1, 2, 9, 10];
    // A key can be missed only if its home bucket moves, here from one of 8 to one of 16.
    let moves = |index: u32| key(index).bits() & (8 * size_of::<Bucket>()) != 0;
    assert!(moves(1) && !moves(9), "choose one key of each kind");
    read_during(FILLED, 1, grow, &[None, Some(101)]);
    read_during(FILLED, 9, grow, &[Some(109)]);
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
