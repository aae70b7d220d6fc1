//! The hash tables that the runtime keeps for the life of the process.

use allocator_api2::alloc::{AllocError, Allocator, Global, Layout};
use std::hash::{BuildHasherDefault, Hash, Hasher};
use std::ptr::NonNull;
use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};

pub type Map<K, V, H = WordHasher, A = Anchored> =
    hashbrown::HashMap<K, V, BuildHasherDefault<H>, A>;

/// For one of the 64 stripes of a table that is keyed by object. A stripe gets about four of the small
/// objects in 8 KiB.
pub type StripeHasher = NeighbourHasher<13>;

pub const fn new_map<K, V>() -> Map<K, V> {
    new_map_hashed_by()
}

pub const fn new_map_hashed_by<K, V, H>() -> Map<K, V, H> {
    Map::with_hasher_in(BuildHasherDefault::new(), Anchored::new())
}

/// A table that is all zeroes until its first change. An empty one holds a pointer, so 64 stripes of
/// those would take room in the file, and pages that every process dirties as it starts.
#[derive(Clone)]
pub struct Lazy<T>(Option<T>);

pub type LazyMap<K, V, H = WordHasher, A = Anchored> = Lazy<Map<K, V, H, A>>;

impl<T: Default> Lazy<T> {
    pub const fn new() -> Self {
        Self(None)
    }

    #[inline(always)]
    pub fn if_made(&self) -> Option<&T> {
        self.0.as_ref()
    }

    /// An empty table allocates nothing, so a removal may call this too.
    #[inline(always)]
    pub fn to_mut(&mut self) -> &mut T {
        self.0.get_or_insert_with(|| {
            std::hint::cold_path();
            T::default()
        })
    }
}

impl<K: Hash + Eq, V, H: Hasher + Default, A: Allocator + Default> LazyMap<K, V, H, A> {
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.if_made().is_none_or(Map::is_empty)
    }

    #[inline(always)]
    pub fn get(&self, key: &K) -> Option<&V> {
        self.if_made()?.get(key)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&K, &V)> {
        self.if_made().map(Map::iter).unwrap_or_default()
    }
}

/// Whether a table is large, and at most 1/16 full.
#[inline(always)]
pub fn is_sparse(len: usize, capacity: usize) -> bool {
    const SMALL_ENOUGH: usize = 64;
    capacity > SMALL_ENOUGH && capacity > len * 16
}

/// Call after a removal, to give memory back.
#[inline(always)]
pub fn shrink_if_sparse<K: Hash + Eq, V, H: Hasher + Default, A: Allocator>(
    map: &mut Map<K, V, H, A>,
) {
    #[cold]
    #[inline(never)]
    fn shrink<K: Hash + Eq, V, H: Hasher + Default, A: Allocator>(map: &mut Map<K, V, H, A>) {
        map.shrink_to(map.len() * 2);
    }
    if is_sparse(map.len(), map.capacity()) {
        shrink(map);
    }
}

const MULTIPLIER: u64 = 0xf135_7aea_2e62_a9c5;

/// One multiplication for each word, which suits addresses and names. It needs no seed, so a
/// table can be a plain `static`.
#[derive(Default)]
pub struct WordHasher(u64);

impl Hasher for WordHasher {
    #[inline(always)]
    fn write_u64(&mut self, word: u64) {
        let product = u128::from(self.0 ^ word) * u128::from(MULTIPLIER);
        self.0 = product as u64 ^ (product >> 64) as u64;
    }

    #[inline(always)]
    fn write_usize(&mut self, word: usize) {
        self.write_u64(word as u64);
    }

    #[inline(never)]
    fn write(&mut self, bytes: &[u8]) {
        let (words, rest) = bytes.as_chunks();
        words.iter().for_each(|word| self.write_u64(u64::from_le_bytes(*word)));
        self.write_u64(rest.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)));
    }

    #[inline(always)]
    fn finish(&self) -> u64 {
        self.0
    }
}

/// For a key that is one address. Those within an aligned run of `2^BITS` bytes begin their search
/// at the same bucket, so that objects which are made and freed together share cache lines.
#[derive(Default)]
pub struct NeighbourHasher<const BITS: u32>(u64);

impl<const BITS: u32> Hasher for NeighbourHasher<BITS> {
    #[inline(always)]
    fn write_usize(&mut self, address: usize) {
        // hashbrown picks the bucket by the low bits, and tells its keys apart by the top seven.
        const TOP: u64 = !(u64::MAX >> 7);
        let mix = |word: usize| (word as u64).wrapping_mul(MULTIPLIER);
        self.0 = mix(address >> BITS) >> 32 | mix(address) & TOP;
    }

    fn write(&mut self, _: &[u8]) {
        unreachable!("the key is an address");
    }

    #[inline(always)]
    fn finish(&self) -> u64 {
        self.0
    }
}

/// Remembers where a table's storage begins. hashbrown keeps only a pointer into its middle, which
/// valgrind would report as a possible leak in the user's program.
#[derive(Default)]
pub struct Anchored(AtomicPtr<u8>);

impl Anchored {
    pub const fn new() -> Self {
        Self(AtomicPtr::new(std::ptr::null_mut()))
    }
}

// SAFETY: every call goes to the global allocator.
unsafe impl Allocator for Anchored {
    fn allocate(&self, layout: Layout) -> Result<NonNull<[u8]>, AllocError> {
        let block = Global.allocate(layout)?;
        // Relaxed: nothing in the process reads it.
        self.0.store(block.as_ptr().cast(), Relaxed);
        Ok(block)
    }

    unsafe fn deallocate(&self, block: NonNull<u8>, layout: Layout) {
        // SAFETY: the block came from `allocate`.
        unsafe { Global.deallocate(block, layout) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_emptied_table_gives_its_memory_back() {
        let mut map = new_map();
        map.extend((0..100_000usize).map(|key| (key * 16, ())));
        for key in 0..100_000 {
            assert!(map.remove(&(key * 16)).is_some());
            shrink_if_sparse(&mut map);
        }
        assert!(map.allocation_size() < 4096, "{} bytes are left", map.allocation_size());
    }
}
