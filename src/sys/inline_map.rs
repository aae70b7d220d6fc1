//! A map keyed by address that holds its first few entries inline and the rest in a hash table.

use super::table::{Map, NeighbourHasher, new_map_hashed_by, shrink_if_sparse};
use std::hash::Hasher;
use std::num::NonZeroUsize;

pub type Key = NonZeroUsize;

pub struct InlineMap<V, const N: usize, H = NeighbourHasher<5>> {
    inline: [Option<(Key, V)>; N],
    /// Never empty when present.
    rest: Option<Box<Map<Key, V, H>>>,
}

impl<V, const N: usize, H: Hasher + Default> Default for InlineMap<V, N, H> {
    fn default() -> Self {
        Self::new()
    }
}

impl<V, const N: usize, H: Hasher + Default> InlineMap<V, N, H> {
    pub const fn new() -> Self {
        Self { inline: [const { None }; N], rest: None }
    }

    #[inline(always)]
    pub fn with(key: Key, value: V) -> Self {
        let mut map = Self::new();
        map.inline[0] = Some((key, value));
        map
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.rest.is_none() && self.inline.iter().all(Option::is_none)
    }

    /// Adds the entry if the map is empty, with no search and no call.
    #[inline(always)]
    pub fn add_if_empty(&mut self, key: Key, value: V) -> bool {
        let is_empty = self.is_empty();
        if is_empty {
            self.inline[0] = Some((key, value));
        }
        is_empty
    }

    /// Undoes `add_if_empty`, if that entry is still there as it was.
    #[inline(always)]
    pub fn remove_if_first(&mut self, key: Key, value: V) -> bool
    where
        V: PartialEq,
    {
        self.inline[0].take_if(|first| *first == (key, value)).is_some()
    }

    /// The only entry, if that is in the first place.
    #[inline(always)]
    pub fn lone_entry(&self) -> Option<&(Key, V)> {
        let is_alone = self.rest.is_none() && self.inline[1..].iter().all(Option::is_none);
        self.inline[0].as_ref().filter(|_| is_alone)
    }

    #[inline(always)]
    fn inline_index(&self, key: Key) -> Option<usize> {
        self.inline.iter().position(|entry| matches!(entry, Some((held, _)) if *held == key))
    }

    #[inline(always)]
    pub fn get_mut(&mut self, key: Key) -> Option<&mut V> {
        match self.inline_index(key) {
            Some(index) => self.inline[index].as_mut().map(|(_, value)| value),
            None => get_from(self.rest.as_mut()?, key),
        }
    }

    /// Adds a key that is not in the map.
    #[inline(always)]
    pub fn add(&mut self, key: Key, value: V) -> &mut V {
        match self.inline.iter_mut().find(|entry| entry.is_none()) {
            Some(free) => &mut free.insert((key, value)).1,
            None => add_to(&mut self.rest, key, value),
        }
    }

    /// Returns the value that the key had.
    #[inline(always)]
    pub fn insert(&mut self, key: Key, value: V) -> Option<V> {
        if let Some(found) = self.get_mut(key) {
            return Some(std::mem::replace(found, value));
        }
        self.add(key, value);
        None
    }

    #[inline(always)]
    pub fn remove(&mut self, key: Key) -> Option<V> {
        match self.inline_index(key) {
            Some(index) => self.inline[index].take().map(|(_, value)| value),
            None if self.rest.is_none() => None,
            None => remove_from(&mut self.rest, key),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = (Key, &V)> {
        let mut inline = self.inline.iter().flatten().map(|(key, value)| (*key, value));
        let mut rest = self.rest.as_ref().map(|map| map.iter().map(|(key, value)| (*key, value)));
        // `chain` and `flat_map` would cost each caller kilobytes of code.
        std::iter::from_fn(move || inline.next().or_else(|| rest.as_mut()?.next()))
    }

    /// Hands every entry to `take`, in no particular order.
    #[inline(always)]
    pub fn consume(self, mut take: impl FnMut(Key, V)) {
        for (key, value) in self.inline.into_iter().flatten() {
            take(key, value);
        }
        if let Some(mut rest) = self.rest {
            consume_all(&mut rest, &mut take);
        }
    }
}

#[inline(never)]
fn get_from<V, H: Hasher + Default>(rest: &mut Map<Key, V, H>, key: Key) -> Option<&mut V> {
    rest.get_mut(&key)
}

#[inline(never)]
fn add_to<V, H: Hasher + Default>(
    rest: &mut Option<Box<Map<Key, V, H>>>,
    key: Key,
    value: V,
) -> &mut V {
    rest.get_or_insert_with(|| Box::new(new_map_hashed_by())).entry(key).insert(value).into_mut()
}

#[inline(never)]
fn remove_from<V, H: Hasher + Default>(
    rest: &mut Option<Box<Map<Key, V, H>>>,
    key: Key,
) -> Option<V> {
    let map = rest.as_mut()?;
    let value = map.remove(&key);
    if map.is_empty() {
        *rest = None;
    } else {
        shrink_if_sparse(map);
    }
    value
}

#[inline(never)]
fn consume_all<V, H>(rest: &mut Map<Key, V, H>, take: &mut dyn FnMut(Key, V)) {
    rest.drain().for_each(|(key, value)| take(key, value));
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use std::collections::BTreeMap;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]
        #[test]
        fn behaves_like_a_map(steps in prop::collection::vec((any::<bool>(), 1..12usize), 0..200)) {
            let mut map = InlineMap::<usize, 3>::new();
            let mut model = BTreeMap::new();
            for (step, (adds, key)) in steps.into_iter().enumerate() {
                let key = Key::new(key).unwrap();
                if adds {
                    prop_assert_eq!(map.insert(key, step), model.insert(key, step));
                } else {
                    prop_assert_eq!(map.remove(key), model.remove(&key));
                }
                prop_assert_eq!(map.is_empty(), model.is_empty());
                prop_assert_eq!(map.iter().count(), model.len());
            }
            map.consume(|key, value| assert_eq!(model.remove(&key), Some(value)));
            prop_assert!(model.is_empty());
        }
    }

    #[test]
    fn the_shortcuts_refuse_what_would_need_a_search() {
        let [first, second] = [1, 2].map(|key| Key::new(key).unwrap());
        let mut map = InlineMap::<char, 1>::new();
        assert!(map.add_if_empty(first, 'a'));
        assert!(!map.add_if_empty(second, 'b'));
        map.add(second, 'b');

        assert!(!map.remove_if_first(second, 'a'), "another key");
        assert!(!map.remove_if_first(first, 'b'), "another value");
        assert!(map.remove_if_first(first, 'a'));

        assert!(!map.add_if_empty(second, 'c'), "the key is in the hash table");
        assert_eq!(map.iter().collect::<Vec<_>>(), [(second, &'b')]);
    }
}
