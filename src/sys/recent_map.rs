//! A table keyed by object that keeps its newest entry to one side, so that short-lived entries are added
//! and removed without hashing. That takes a fifth off the life of an object with a weak reference or an
//! association.

use super::table::{Map, NeighbourHasher, new_map_hashed_by, shrink_if_sparse};
use hashbrown::hash_map::EntryRef;
use std::hash::Hash;

pub struct RecentMap<K, V> {
    newest: Option<(K, V)>,
    /// A stripe gets about four of the small objects in 8 KiB.
    older: Map<K, V, NeighbourHasher<13>>,
}

impl<K: Copy + Eq + Hash, V> RecentMap<K, V> {
    pub const fn new() -> Self {
        Self { newest: None, older: new_map_hashed_by() }
    }

    #[inline(always)]
    pub fn get(&self, key: K) -> Option<&V> {
        match &self.newest {
            Some((newest, value)) if *newest == key => Some(value),
            _ => self.older.get(&key),
        }
    }

    #[inline(always)]
    pub fn get_mut(&mut self, key: K) -> Option<&mut V> {
        match &mut self.newest {
            Some((newest, value)) if *newest == key => Some(value),
            _ => self.older.get_mut(&key),
        }
    }

    /// Adds a key that is not in the map.
    #[inline(always)]
    pub fn add(&mut self, key: K, value: V) {
        if self.newest.is_some() {
            self.age();
        }
        // The old value is `None`. Code to drop it would keep the new one from being built in place.
        std::mem::forget(self.newest.replace((key, value)));
    }

    #[inline(never)]
    fn age(&mut self) {
        if let Some((key, value)) = self.newest.take() {
            self.older.insert(key, value);
        }
    }

    #[inline(always)]
    pub fn remove(&mut self, key: K) -> Option<V> {
        match self.newest.take_if(|(newest, _)| *newest == key) {
            Some((_, value)) => Some(value),
            None if self.older.is_empty() => None,
            None => self.remove_older(key),
        }
    }

    /// Removes the key if it is the newest and `agrees` with its value.
    #[inline(always)]
    pub fn remove_newest_if(&mut self, key: K, agrees: impl FnOnce(&V) -> bool) -> bool {
        let is_chosen = self.newest.as_ref().is_some_and(|(it, value)| *it == key && agrees(value));
        if is_chosen {
            self.newest = None;
        }
        is_chosen
    }

    #[inline(never)]
    fn remove_older(&mut self, key: K) -> Option<V> {
        let value = self.older.remove(&key)?;
        shrink_if_sparse(&mut self.older);
        Some(value)
    }

    /// Lets `keeps` change the key's value, and removes it if that gives false, all in one search.
    #[inline(always)]
    pub fn retain_key(&mut self, key: K, keeps: impl FnOnce(&mut V) -> bool) {
        if let Some((_, value)) = self.newest.as_mut().filter(|(newest, _)| *newest == key) {
            if !keeps(value) {
                self.newest = None;
            }
        } else if let EntryRef::Occupied(mut entry) = self.older.entry_ref(&key)
            && !keeps(entry.get_mut())
        {
            entry.remove();
            shrink_if_sparse(&mut self.older);
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = (K, &V)> {
        let newest = self.newest.iter().map(|(key, value)| (key, value));
        newest.chain(&self.older).map(|(key, value)| (*key, value))
    }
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
        fn behaves_like_a_map(keys in prop::collection::vec(0..8usize, 0..100)) {
            let (mut map, mut model) = (RecentMap::new(), BTreeMap::new());
            for (step, key) in keys.into_iter().enumerate() {
                prop_assert_eq!(map.get(key), model.get(&key));
                prop_assert_eq!(map.get_mut(key), model.get_mut(&key));
                let mut seen = None;
                map.retain_key(key, |value| seen.replace(*value).is_none() && step % 3 != 0);
                prop_assert_eq!(seen, if step % 3 == 0 { model.remove(&key) } else { model.get(&key).copied() });
                let before = map.get(key).copied();
                prop_assert!(!map.remove_newest_if(key, |_| false));
                if step % 4 == 0 && map.remove_newest_if(key, |value| Some(*value) == before) {
                    prop_assert!(model.remove(&key).is_some());
                }
                let removed = map.remove(key);
                prop_assert_eq!(removed, model.remove(&key));
                if removed.is_none() {
                    map.add(key, step);
                    model.insert(key, step);
                }
                let all: BTreeMap<_, _> = map.iter().map(|(key, value)| (key, *value)).collect();
                prop_assert_eq!(&all, &model);
            }
        }
    }
}
