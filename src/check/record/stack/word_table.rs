//! A map from word to word that only grows, and is read without a lock.

use crate::sys::fork::Forkable;
use crate::sys::lock::Lock;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicPtr, AtomicU64};

const FIRST_CAPACITY: usize = 1024;

#[derive(Default)]
struct Entry {
    /// Zero while the entry is free.
    key: AtomicU64,
    value: AtomicU64,
}

/// The table as it was at one moment, and perhaps some later entries.
#[derive(Clone, Copy)]
pub struct View(&'static [Entry]);

struct Generation {
    entries: View,
    /// Never freed, since a reader may still be in it, and linked so that it is not taken for a leak.
    _previous: Option<&'static Generation>,
}

static NO_ENTRIES: [Entry; 1] = [Entry { key: AtomicU64::new(0), value: AtomicU64::new(0) }];
static EMPTY: Generation = Generation { entries: View(&NO_ENTRIES), _previous: None };

pub struct Writer<T> {
    length: usize,
    /// Whatever the values refer to.
    pub store: T,
}

impl<T> Forkable for Writer<T> {}

pub struct WordTable<T> {
    current: AtomicPtr<Generation>,
    pub writer: Lock<Writer<T>>,
}

impl View {
    /// The entry that holds `key`, or else the free one where it belongs.
    #[inline(always)]
    fn find(self, key: u64) -> Result<&'static Entry, &'static Entry> {
        let mut index = key as usize;
        loop {
            // SAFETY: the length is a power of two, so the masked index is below it.
            let entry = unsafe { self.0.get_unchecked(index & (self.0.len() - 1)) };
            // Acquire: pairs with `put`, which wrote the value first.
            match entry.key.load(Acquire) {
                found if found == key => return Ok(entry),
                0 => return Err(entry),
                _ => index = index.wrapping_add(1),
            }
        }
    }

    /// `key` must not be zero.
    #[inline(always)]
    pub fn get(self, key: u64) -> Option<u64> {
        // Relaxed: ordered by the load of the key.
        self.find(key).ok().map(|entry| entry.value.load(Relaxed))
    }

    fn put(self, key: u64, value: u64) {
        if let Err(free) = self.find(key) {
            free.value.store(value, Relaxed);
            // Release: pairs with `find`.
            free.key.store(key, Release);
        }
    }
}

impl<T> WordTable<T> {
    pub const fn new(store: T) -> Self {
        Self {
            current: AtomicPtr::new((&raw const EMPTY).cast_mut()),
            writer: Lock::new(Writer { length: 0, store }),
        }
    }

    #[inline(always)]
    fn generation(&self) -> &'static Generation {
        // SAFETY: generations are never freed. Acquire: pairs with `grow`, which filled this one.
        unsafe { &*self.current.load(Acquire) }
    }

    #[inline(always)]
    pub fn view(&self) -> View {
        self.generation().entries
    }

    /// The value of `key`, which is made now unless another thread came first.
    pub fn get_or_insert(&self, key: u64, make: impl FnOnce(&mut T) -> u64) -> u64 {
        let mut writer = self.writer.lock();
        if let Some(value) = self.view().get(key) {
            return value;
        }
        writer.length += 1;
        if writer.length * 3 > self.view().0.len() {
            self.grow();
        }
        let value = make(&mut writer.store);
        self.view().put(key, value);
        value
    }

    fn grow(&self) {
        let previous = self.generation();
        let capacity = FIRST_CAPACITY.max(previous.entries.0.len() * 2);
        let entries = View(Vec::leak((0..capacity).map(|_| Entry::default()).collect()));
        // Relaxed: entries are written only under the lock that this thread holds.
        for entry in previous.entries.0.iter().filter(|entry| entry.key.load(Relaxed) != 0) {
            entries.put(entry.key.load(Relaxed), entry.value.load(Relaxed));
        }
        let next = Box::new(Generation { entries, _previous: Some(previous) });
        // Release: pairs with `generation`.
        self.current.store(Box::into_raw(next), Release);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn threads_agree_on_each_value_while_the_table_grows() {
        static TABLE: WordTable<u64> = WordTable::new(0);
        let fill = || -> Vec<u64> {
            let next = |made: &mut u64| std::mem::replace(made, *made + 1);
            let value =
                |key| TABLE.view().get(key).unwrap_or_else(|| TABLE.get_or_insert(key, next));
            (1..=5_000).map(|key| value(key * 16)).collect()
        };
        let other = std::thread::spawn(fill);
        assert_eq!(fill(), other.join().unwrap());
        assert_eq!(TABLE.writer.lock().store, 5_000);
        assert_eq!(TABLE.view().get(8), None);
    }
}
