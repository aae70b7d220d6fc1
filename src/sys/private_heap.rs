//! The allocator for a copy of the process that reads the heap of `malloc`. It must leave that heap
//! as it is, and cannot wait for a lock that some thread held when the copy was made.

use std::alloc::Layout;
use std::cell::UnsafeCell;
use std::ptr::null_mut;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// Anything larger has a mapping to itself.
const LARGEST_SMALL: usize = 1 << 20;
const PAGE: usize = 4096;
const MOST_MAPPINGS: usize = 1024;

#[derive(Clone, Copy)]
struct Mapping {
    start: *mut u8,
    size: usize,
}

pub struct PrivateHeap {
    /// For each power of two, a list that is linked through its blocks' first words.
    free: [*mut u8; LARGEST_SMALL.ilog2() as usize + 1],
    /// The part of the newest mapping for small blocks that is not yet used.
    rest: Mapping,
    /// They tell our blocks from those that `malloc` gave out earlier, which are never freed.
    mappings: [Mapping; MOST_MAPPINGS],
    mapping_count: usize,
    small_bytes: usize,
}

struct Shared(UnsafeCell<PrivateHeap>);

// SAFETY: it is used only once the process has a single thread.
unsafe impl Sync for Shared {}

const NOTHING: Mapping = Mapping { start: null_mut(), size: 0 };

static HEAP: Shared = Shared(UnsafeCell::new(PrivateHeap {
    free: [null_mut(); _],
    rest: NOTHING,
    mappings: [NOTHING; _],
    mapping_count: 0,
    small_bytes: 0,
}));
/// Relaxed: it is set only where there is one thread.
static IS_ON: AtomicBool = AtomicBool::new(false);

/// # Safety
/// The process must have one thread, start no other, and run no signal handlers from now on.
pub unsafe fn turn_on() {
    IS_ON.store(true, Relaxed);
}

/// Absent until it is turned on.
#[inline(always)]
pub(super) fn with<T>(action: impl FnOnce(&mut PrivateHeap) -> T) -> Option<T> {
    // SAFETY: see `turn_on`; and the heap's methods allocate nothing, so this is never re-entered.
    IS_ON.load(Relaxed).then(|| action(unsafe { &mut *HEAP.0.get() }))
}

fn small_size(layout: Layout) -> Option<usize> {
    let size = layout.size().max(layout.align()).max(16);
    (size <= LARGEST_SMALL).then(|| size.next_power_of_two())
}

impl PrivateHeap {
    #[cold]
    pub(super) fn allocate(&mut self, layout: Layout, is_zeroed: bool) -> *mut u8 {
        let Some(size) = small_size(layout) else { return self.map(layout.size()).start };
        let list = &mut self.free[size.ilog2() as usize];
        if !list.is_null() {
            let block = *list;
            // SAFETY: a free block is ours, has that size, and begins with the next of its list.
            unsafe {
                *list = block.cast::<*mut u8>().read();
                block.write_bytes(0, if is_zeroed { layout.size() } else { 0 });
            }
            return block;
        }
        let mut gap = self.rest.start.align_offset(size.min(PAGE));
        if self.rest.size < gap + size {
            (self.rest, gap) = (self.map(self.small_bytes.max(LARGEST_SMALL)), 0);
            self.small_bytes += self.rest.size;
        }
        let block = self.rest.start.wrapping_add(gap);
        let left = self.rest.size.checked_sub(gap + size);
        self.rest =
            left.map_or(NOTHING, |left| Mapping { start: block.wrapping_add(size), size: left });
        block
    }

    /// # Safety
    /// As for `GlobalAlloc::dealloc`.
    #[cold]
    pub(super) unsafe fn free(&mut self, block: *mut u8, layout: Layout) {
        let Some(index) = self.mapping_of(block) else { return };
        // SAFETY: the block is ours, and has room for a pointer or else is a whole mapping.
        unsafe {
            if let Some(size) = small_size(layout) {
                let list = &mut self.free[size.ilog2() as usize];
                block.cast::<*mut u8>().write(std::mem::replace(list, block));
            } else {
                libc::munmap(block.cast(), layout.size());
                self.mapping_count -= 1;
                self.mappings[index] = self.mappings[self.mapping_count];
            }
        }
    }

    /// # Safety
    /// As for `GlobalAlloc::realloc`.
    #[cold]
    pub(super) unsafe fn resize(&mut self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller's promise covers the new layout, and both blocks hold what is copied.
        unsafe {
            if layout.size().min(size) > LARGEST_SMALL
                && let Some(index) = self.mapping_of(block)
            {
                let moved = libc::mremap(block.cast(), layout.size(), size, libc::MREMAP_MAYMOVE);
                if moved == libc::MAP_FAILED {
                    return null_mut();
                }
                self.mappings[index] = Mapping { start: moved.cast(), size };
                return moved.cast();
            }
            let new = self.allocate(Layout::from_size_align_unchecked(size, layout.align()), false);
            if !new.is_null() {
                new.copy_from_nonoverlapping(block, layout.size().min(size));
                self.free(block, layout);
            }
            new
        }
    }

    fn mapping_of(&self, block: *mut u8) -> Option<usize> {
        let holds = |it: &Mapping| block.addr().wrapping_sub(it.start.addr()) < it.size;
        self.mappings[..self.mapping_count].iter().position(holds)
    }

    fn map(&mut self, size: usize) -> Mapping {
        let Some(entry) = self.mappings.get_mut(self.mapping_count) else { return NOTHING };
        let (access, kind) =
            (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS);
        // SAFETY: a new mapping disturbs nothing.
        let start = unsafe { libc::mmap(null_mut(), size, access, kind, -1, 0) };
        if start == libc::MAP_FAILED {
            return NOTHING;
        }
        *entry = Mapping { start: start.cast(), size };
        self.mapping_count += 1;
        *entry
    }
}
