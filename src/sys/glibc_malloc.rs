//! The sizes of glibc's chunks, and whether they may be relied on.
//!
//! A *chunk* is what `malloc` returns, together with the word before it. That word holds the chunk's
//! size, which is a multiple of [`GRAIN`], and flags in the bits below.

use super::{image, pages};
use std::ptr::NonNull;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

pub const GRAIN: usize = 16;
pub const SMALLEST_CHUNK: usize = 32;
const HEADER: usize = size_of::<usize>();
pub const PREVIOUS_IS_IN_USE: usize = 1;
pub const IS_MAPPED: usize = 2;

/// The least that a chunk for `request` bytes takes, if it is more than 8.
#[inline(always)]
pub fn chunk_size_for(request: usize) -> usize {
    (request + HEADER + GRAIN - 1) & !(GRAIN - 1)
}

/// The largest request that a chunk of this size serves.
pub fn room_in(chunk_size: usize) -> usize {
    chunk_size - HEADER
}

/// # Safety
/// `memory` must be in use and from `malloc`, which must be glibc's own.
#[inline(always)]
pub unsafe fn chunk_size_at(memory: NonNull<u8>) -> usize {
    // SAFETY: the caller's promise. Another thread may be changing a flag there, as it may while
    // `free` reads the word, so the read is volatile.
    unsafe { memory.cast::<usize>().sub(1).read_volatile() & !(GRAIN - 1) }
}

/// An address that `malloc` once returned, and that may have been freed since.
#[derive(Clone, Copy)]
pub struct Chunk(pub usize);

/// Gives the word at an address, or nothing if it cannot be read.
pub trait Reader: FnMut(usize) -> Option<usize> {}
impl<T: FnMut(usize) -> Option<usize>> Reader for T {}

impl Chunk {
    fn header(self) -> usize {
        self.0 - HEADER
    }

    /// Always true while it is in use for `request` bytes, whatever other threads do.
    pub fn is_in_use_for(self, request: usize, word: &mut impl Reader) -> Option<bool> {
        let header = word(self.header())?;
        let size = header & !(GRAIN - 1);
        let next_header = self.header().checked_add(size)?;
        if header & IS_MAPPED != 0 {
            // The word before the header says how far into its mapping the chunk begins.
            let start = self.header() - HEADER;
            let mapping = start.checked_sub(word(start)? & !(GRAIN - 1))?;
            word(next_header - 2 * HEADER)?;
            return Some(size >= request && mapping.is_multiple_of(pages::size()));
        }
        // `malloc` and `memalign` each throw in a remainder that is too small to be worth keeping.
        let fits = size.wrapping_sub(chunk_size_for(request)) <= SMALLEST_CHUNK;
        Some(fits && word(next_header)? & PREVIOUS_IS_IN_USE != 0)
    }

    /// Whether it became part of a free chunk before it. While it is in use, it has that one's size
    /// in the word before its header. Another thread may be changing all three, so it looks often.
    pub fn is_merged_backwards(self, word: &mut impl Reader) -> bool {
        const LOOKS: usize = 16;
        let mut is_in_order = || {
            if word(self.header())? & (PREVIOUS_IS_IN_USE | IS_MAPPED) != 0 {
                return Some(true);
            }
            let size = word(self.header() - HEADER)?;
            Some(word(self.header().checked_sub(size)?)? & !(GRAIN - 1) == size)
        };
        (0..LOOKS).all(|_| is_in_order() != Some(true))
    }
}

/// Relaxed: it is set once, before the runtime starts, and publishes nothing.
static IS_UNWATCHED: AtomicBool = AtomicBool::new(false);

/// For the constructor: later on, a visit of the images might wait for a thread that waits for us.
pub fn detect() {
    IS_UNWATCHED.store(is_glibcs() && !is_tuned() && headers_are_as_expected(), Relaxed);
}

/// Whether `malloc` is glibc's own, and no tool or setting waits to see each call of it.
pub fn is_unwatched() -> bool {
    IS_UNWATCHED.load(Relaxed)
}

fn is_glibcs() -> bool {
    let functions = [libc::malloc as *const (), libc::free as *const ()];
    let (mut is_in_libc, mut is_redirected) = (false, false);
    image::for_each(|image| {
        is_in_libc |= functions.iter().all(|function| image.contains(function.addr()))
            && image.definition("gnu_get_libc_version").is_some();
        // valgrind leaves the addresses alone. Each of its tools that takes over has such a library.
        let path = image.path.to_string_lossy();
        is_redirected |= path.contains("vgpreload_") && !path.contains("vgpreload_core");
    });
    is_in_libc && !is_redirected
}

/// These turn on glibc's own checks, or tag memory so that a header cannot be read.
fn is_tuned() -> bool {
    let tunables = std::env::var_os("GLIBC_TUNABLES").unwrap_or_default();
    ["glibc.malloc.", "glibc.mem."].iter().any(|group| tunables.to_string_lossy().contains(group))
        || ["MALLOC_CHECK_", "MALLOC_PERTURB_"].iter().any(|name| std::env::var_os(name).is_some())
}

fn headers_are_as_expected() -> bool {
    // SAFETY: glibc's `malloc` has always had a readable word before what it returns.
    unsafe {
        let Some(memory) = NonNull::new(std::hint::black_box(libc::malloc(40))) else {
            return false;
        };
        let agrees =
            chunk_size_at(memory.cast()) == libc::malloc_usable_size(memory.as_ptr()) + HEADER;
        libc::free(memory.as_ptr());
        agrees
    }
}
