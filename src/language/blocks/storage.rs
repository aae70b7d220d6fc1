//! Heap memory for the copy of a block or of a `__block` variable.

use crate::sys::report::fatal;
use std::ptr::NonNull;

const MALLOC_ALIGNMENT: usize = 16;

/// Freed when dropped, which is what happens if a C++ copy constructor throws.
pub struct Storage(NonNull<u8>);

impl Storage {
    /// Room for a copy of the `size` bytes at `original`, aligned as well as they need.
    ///
    /// The compiler records no alignment, so this takes the most that is possible: the original is
    /// that well aligned, and is larger than that, because its header pushes the aligned value to
    /// a later multiple.
    #[inline(always)]
    pub fn for_copy_of(original: NonNull<u8>, size: usize) -> Self {
        Self::aligned(size, 1 << original.addr().trailing_zeros().min((size - 1).ilog2()))
    }

    /// `alignment` is a power of two.
    #[inline(always)]
    pub fn aligned(size: usize, alignment: usize) -> Self {
        // SAFETY: `malloc` has no preconditions.
        match NonNull::new(unsafe { libc::malloc(size) }.cast::<u8>()) {
            Some(memory) if memory.addr().get() & (alignment - 1) == 0 => Self(memory),
            // SAFETY: it is fresh from `malloc`.
            memory => unsafe { Self::realigned(memory, size, alignment) },
        }
    }

    /// Trying `malloc` first pays: it is much faster, and tends to return the chunk that the
    /// previous copy of the same block has just freed.
    ///
    /// # Safety
    /// Any `memory` must be from `malloc`, and is given up.
    #[cold]
    #[inline(never)]
    unsafe fn realigned(memory: Option<NonNull<u8>>, size: usize, alignment: usize) -> Self {
        let mut aligned = std::ptr::null_mut();
        // SAFETY: the caller's promise, and the alignment is a power of two of at least a word.
        unsafe {
            memory.inspect(|memory| libc::free(memory.as_ptr().cast()));
            libc::posix_memalign(&mut aligned, alignment.max(MALLOC_ALIGNMENT), size);
        }
        match NonNull::new(aligned) {
            Some(aligned) => Self(aligned.cast()),
            // Compiled code does not test the result of a copy.
            None => fatal!("out of memory: could not allocate {size} bytes to copy a block"),
        }
    }

    /// # Safety
    /// `memory` must come from `keep`, and not be used after the result is dropped.
    #[inline(always)]
    pub unsafe fn take_back(memory: NonNull<u8>) -> Self {
        Self(memory)
    }

    #[inline(always)]
    pub fn memory(&self) -> NonNull<u8> {
        self.0
    }

    /// Leaves the memory to be given to `free` later.
    #[inline(always)]
    pub fn keep(self) {
        std::mem::forget(self);
    }
}

impl Drop for Storage {
    #[inline(always)]
    fn drop(&mut self) {
        // SAFETY: the value owns memory from `malloc` or `posix_memalign`.
        unsafe { libc::free(self.0.as_ptr().cast()) }
    }
}
