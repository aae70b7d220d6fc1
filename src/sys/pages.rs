//! Memory straight from the kernel, for where `malloc` must not be called or may have none left.

use super::kernel;
use allocator_api2::alloc::{AllocError, Allocator, Layout};
use once_cell::race::OnceNonZeroUsize;
use std::num::NonZeroUsize;
use std::ptr::NonNull;

/// The size of a page, in bytes.
pub fn size() -> usize {
    static SIZE: OnceNonZeroUsize = OnceNonZeroUsize::new();
    // SAFETY: `sysconf` has no preconditions.
    let ask = || NonZeroUsize::new(unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as usize);
    SIZE.get_or_init(|| ask().expect("a page has a size")).get()
}

/// Each block takes whole pages. Unlike the global allocator, this one reports failure.
#[derive(Clone, Default)]
pub struct Pages;

// SAFETY: a mapping is aligned to a page, and is its owner's alone until it is unmapped.
unsafe impl Allocator for Pages {
    fn allocate(&self, layout: Layout) -> Result<NonNull<[u8]>, AllocError> {
        debug_assert!(layout.align() <= 4096);
        let (access, kind) =
            (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS);
        let arguments = [0, layout.size(), access as usize, kind as usize, usize::MAX];
        // SAFETY: the kernel chooses an address that is not in use.
        let start = unsafe { kernel::call(libc::SYS_mmap, &arguments) }.map_err(|_| AllocError)?;
        let start = NonNull::new(std::ptr::with_exposed_provenance_mut(start));
        Ok(NonNull::slice_from_raw_parts(start.ok_or(AllocError)?, layout.size()))
    }

    unsafe fn deallocate(&self, block: NonNull<u8>, layout: Layout) {
        // SAFETY: the block came from `allocate`, with this layout.
        let _ = unsafe { kernel::call(libc::SYS_munmap, &[block.addr().get(), layout.size()]) };
    }
}
