//! Memory that comes straight from the kernel, since a signal may have interrupted `malloc`.

use crate::sys::pages::Pages;
use allocator_api2::alloc::{Allocator, Layout};
use std::ptr::{NonNull, null_mut};
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, SeqCst};
use std::sync::atomic::{AtomicPtr, AtomicUsize, compiler_fence};

const ALIGNMENT: usize = 16;
const CHUNK_SIZE: usize = 256 << 10;

/// The chunk that blocks are being cut from. Its first word counts the bytes that are taken.
static CHUNK: AtomicPtr<AtomicUsize> = AtomicPtr::new(null_mut());

/// Zeroed pages. It leaves `errno` alone.
pub fn map(size: usize) -> Option<NonNull<u8>> {
    let layout = Layout::from_size_align(size, ALIGNMENT).ok()?;
    // SAFETY: `errno` is this thread's own.
    unsafe {
        let errno = *libc::__errno_location();
        let pages = Pages.allocate(layout);
        *libc::__errno_location() = errno;
        pages.ok().map(NonNull::cast)
    }
}

/// # Safety
/// `pages` must come from `map(size)`, and never be used again.
pub unsafe fn unmap(pages: NonNull<u8>, size: usize) {
    // SAFETY: the caller's promise, and `map` has accepted this layout.
    unsafe { Pages.deallocate(pages, Layout::from_size_align_unchecked(size, ALIGNMENT)) }
}

/// A 16-aligned block that is never given back. It takes no lock.
pub fn permanent(size: usize) -> Option<NonNull<u8>> {
    if size > CHUNK_SIZE / 4 {
        return map(size);
    }
    let size = size.next_multiple_of(ALIGNMENT);
    loop {
        // Acquire: pairs with the exchange below.
        let current = CHUNK.load(Acquire);
        if let Some(chunk) = NonNull::new(current) {
            // Relaxed: it only shares out memory that nobody has written.
            // SAFETY: a chunk that has been published stays mapped.
            let start = ALIGNMENT + unsafe { chunk.as_ref() }.fetch_add(size, Relaxed);
            if start + size <= CHUNK_SIZE {
                // SAFETY: the block lies inside the chunk.
                return Some(unsafe { chunk.cast().add(start) });
            }
        }
        let fresh = map(CHUNK_SIZE)?;
        // AcqRel: pairs with the load above.
        if CHUNK.compare_exchange(current, fresh.as_ptr().cast(), AcqRel, Relaxed).is_err() {
            // SAFETY: nobody else has seen it.
            unsafe { unmap(fresh, CHUNK_SIZE) };
        }
    }
}

/// Keeps the blocks of disposed classes for reuse. Any two sizes that it is asked for must be the
/// same, or lie between different powers of two. The fences keep its lists whole if a signal handler
/// jumps out.
pub struct Recycler([Option<NonNull<Spare>>; usize::BITS as usize]);

struct Spare(Option<NonNull<Spare>>);

impl Recycler {
    /// The gate has the only one that the runtime uses, so holding it shows that the gate is held.
    pub(in crate::class) const fn new() -> Self {
        Self([None; _])
    }

    #[cfg(test)]
    pub fn for_test() -> Self {
        Self::new()
    }

    pub fn take(&mut self, size: usize) -> Option<NonNull<u8>> {
        let first = &mut self.0[size.ilog2() as usize];
        let Some(spare) = *first else { return permanent(size) };
        // SAFETY: `give_back` wrote the link.
        *first = unsafe { spare.read() }.0;
        compiler_fence(SeqCst);
        Some(spare.cast())
    }

    /// # Safety
    /// `block` must come from `take(size)`, and never be used again.
    pub unsafe fn give_back(&mut self, block: NonNull<u8>, size: usize) {
        let first = &mut self.0[size.ilog2() as usize];
        // SAFETY: the caller's promise. Every block has room for a word.
        unsafe { block.cast().write(Spare(*first)) };
        compiler_fence(SeqCst);
        *first = Some(block.cast());
    }
}
