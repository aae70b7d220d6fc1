//! The sizes of glibc's chunks, and whether they may be relied on.
//!
//! A *chunk* is what `malloc` returns, together with the word before it. That word holds the chunk's
//! size, which is a multiple of [`GRAIN`], and flags in the bits below.

use super::image;
use std::ptr::NonNull;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

pub const GRAIN: usize = 16;
pub const SMALLEST_CHUNK: usize = 32;
const HEADER: usize = size_of::<usize>();

/// The least that a chunk for `request` bytes takes, if it is more than 8.
#[inline(always)]
pub fn chunk_size_for(request: usize) -> usize {
    (request + HEADER + GRAIN - 1) & !(GRAIN - 1)
}

/// # Safety
/// `memory` must be in use and from `malloc`, which must be glibc's own.
#[inline(always)]
pub unsafe fn chunk_size_at(memory: NonNull<u8>) -> usize {
    // SAFETY: the caller's promise. Another thread may be changing a flag there, as it may while
    // `free` reads the word, so the read is volatile.
    unsafe { memory.cast::<usize>().sub(1).read_volatile() & !(GRAIN - 1) }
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
