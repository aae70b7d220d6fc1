//! Whose `malloc` the process has, and what it will say about an address.

use super::glibc::Glibc;
use crate::check::process::space::Space;
use crate::sys::{image, sanitizer};
use once_cell::race::OnceBox;

#[derive(Clone, Copy)]
pub enum Allocator {
    Glibc(Glibc),
    /// It has a function that says whether it owns a pointer: a sanitizer's, or mimalloc.
    Answering(unsafe extern "C" fn(usize) -> bool),
    /// Its `malloc_usable_size` takes any pointer.
    Valgrind,
    /// The same, for any in a gigabyte in which it has memory.
    Jemalloc,
    Unknown,
}

static ALLOCATOR: OnceBox<Allocator> = OnceBox::new();

impl Allocator {
    /// The first call must be at start-up.
    pub fn current() -> Self {
        *ALLOCATOR.get_or_init(|| Box::new(Self::detect()))
    }

    fn detect() -> Self {
        let mut other = Self::Unknown;
        let malloc = libc::malloc as unsafe extern "C" fn(_) -> _ as usize;
        image::for_each(|image| {
            let mut tests = ["__sanitizer_get_ownership", "mi_is_in_heap_region"].into_iter();
            if image.path.to_bytes().windows(18).any(|part| part == b"vgpreload_memcheck") {
                other = Self::Valgrind;
            } else if !image.contains(malloc) {
            } else if let Some(test) = tests.find_map(|name| image.definition(name)) {
                // SAFETY: both take a pointer, and return 0 or 1.
                other = Self::Answering(unsafe {
                    std::mem::transmute::<usize, unsafe extern "C" fn(usize) -> bool>(test)
                });
            } else if image.definition("mallctl").is_some() {
                other = Self::Jemalloc;
            }
        });
        match other {
            Self::Unknown => {
                sanitizer::hidden_from_valgrind(Glibc::detect).map_or(other, Self::Glibc)
            }
            _ => other,
        }
    }

    /// The size of the block that begins at `address`. Some allocators also answer for a freed
    /// block, or for an address inside one. `has_object` must say whether an object lies in
    /// the given range.
    pub fn size_at(
        self,
        space: &Space,
        address: usize,
        has_object: impl FnOnce(std::ops::Range<usize>) -> bool,
    ) -> Option<usize> {
        const GIGABYTE: usize = 1 << 30;
        let mapping =
            space.mapping_at(address).filter(|_| address.is_multiple_of(8))?.range.clone();
        let may_ask = match self {
            Self::Glibc(glibc) => return glibc.size_at(space, address),
            // SAFETY: it takes any pointer.
            Self::Answering(owns) => unsafe { owns(address) },
            Self::Valgrind => true,
            Self::Jemalloc => {
                let first = address / GIGABYTE * GIGABYTE;
                has_object(first.max(mapping.start)..mapping.end.min(first + GIGABYTE))
            }
            Self::Unknown => false,
        };
        let block = std::ptr::with_exposed_provenance_mut(address);
        // SAFETY: the allocator has vouched for the pointer, or tolerates it.
        let size = may_ask.then(|| unsafe { libc::malloc_usable_size(block) })?;
        (1..=mapping.end - address).contains(&size).then_some(size)
    }
}
