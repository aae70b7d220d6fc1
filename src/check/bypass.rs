//! Closing the ways round our `malloc` and `mmap`: a library that is opened with `RTLD_DEEPBIND`, a
//! `dlsym` on the library that has them, and an allocator's other names for its functions.
//!
//! A block that was freed or resized unseen would stay in the table as it was. And an allocator may be told
//! a block's size, which is not what we asked it for.

use super::allocator::{self, Request};
use super::process::blocks::{self, Block};
use super::process::{images, next};
use crate::sys::image::{self, Image};
use std::ffi::c_void;
use std::ptr::{with_exposed_provenance, with_exposed_provenance_mut};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

const ALLOCATING: &[&str] = &[
    "malloc",
    "calloc",
    "realloc",
    "free",
    "memalign",
    "aligned_alloc",
    "posix_memalign",
    "malloc_usable_size",
];
const MAPPING: &[&str] = &["mmap", "mmap64", "mremap", "munmap", "madvise", "sbrk", "shmat"];
/// A program on the C library's allocator needs one of these to get past ours.
const WAYS_ROUND: &[&str] =
    &["dlopen", "dlmopen", "dlsym", "dlvsym", "__libc_free", "__libc_realloc"];

/// Stands in for a function that takes a block, and at most two more integers.
struct Detour {
    name: &'static str,
    code: unsafe extern "C" fn(usize, usize, usize) -> usize,
    /// Relaxed: it is set before `code` is installed, and before the process has a second thread.
    original: &'static AtomicUsize,
}

/// A block of ours goes to the job, and any other to the original function.
macro_rules! detours {
    ($($job:ident: $($name:ident)*;)*) => { &[$($({
        static ORIGINAL: AtomicUsize = AtomicUsize::new(0);
        unsafe extern "C" fn code(start: usize, second: usize, third: usize) -> usize {
            type Signature = unsafe extern "C" fn(usize, usize, usize) -> usize;
            // SAFETY: the program keeps the function's contract. Both CPUs pass these in registers, so
            // a function that takes fewer is none the worse.
            unsafe {
                match blocks::at(start) {
                    Some(block) => $job(block, second, third),
                    None => std::mem::transmute::<usize, Signature>(ORIGINAL.load(Relaxed))(start, second, third),
                }
            }
        }
        Detour { name: stringify!($name), code, original: &ORIGINAL }
    },)*)*] };
}

static OTHER_NAMES: &[Detour] = detours! {
    discard: __libc_free dallocx sdallocx mi_free mi_free_size mi_free_aligned mi_free_size_aligned;
    discard: tc_free tc_free_sized tc_cfree;
    resize: __libc_realloc mi_realloc tc_realloc;
    resize_with_flags: rallocx;
    // `xallocx` resizes in place, and may decline by giving the size as it is.
    measure: sallocx xallocx mi_usable_size tc_malloc_size;
};

/// For the C library, when its callers cannot simply be given ours.
static UNDER_A_WRAPPER: &[Detour] = detours! {
    discard: free;
    resize: realloc;
};

/// For the library's constructor, or the first `malloc` if that is earlier: another library's constructor
/// may call `dlopen`. The libraries that are there by then have found ours under the usual names.
#[inline(always)]
pub fn close_once() {
    /// Relaxed: `pthread_create` allocates, so it is set while there is one thread.
    static IS_DONE: AtomicBool = AtomicBool::new(false);
    if !IS_DONE.load(Relaxed) {
        IS_DONE.store(true, Relaxed);
        close();
    }
}

/// Whether the allocator may have more ways to free a block than are known here.
#[inline(always)]
pub fn may_be_open() -> bool {
    !images::is_in_c_library(next::allocator())
}

#[cold]
fn close() {
    // They are listed on first use, and `dlopen` allocates before it adds to them.
    _ = images::originals();
    // Most small commands have no such way, and closing would add a tenth to their time.
    if !may_be_open() && !images::program_mentions(WAYS_ROUND) {
        return;
    }
    lead_to_ours(next::mapping_functions(), MAPPING);
    if !lead_to_ours(next::allocator_functions(), ALLOCATING) {
        image::for_each(|image| {
            if images::is_in_c_library(image.extent().start) {
                UNDER_A_WRAPPER.iter().for_each(|detour| _ = detour.redefine_in(image));
            }
        });
    }
    image::with_containing(next::allocator(), |allocator| {
        OTHER_NAMES.iter().for_each(|detour| detour.install_in(allocator));
        Some(())
    });
}

/// Makes the names in the library of `functions` lead to our namesakes. False if no one library has
/// them all: one that wraps a few would find ours where it looks for the C library's.
fn lead_to_ours(functions: [usize; 6], names: &[&str]) -> bool {
    // Not the first definition, which may be the executable's wrapper of these very functions.
    let ours = |name| image::with_containing(close as fn() as usize, |it| it.definition(name));
    let lead = |library: &Image| {
        functions.iter().all(|&it| library.contains(it)).then_some(())?;
        let with_ours = |&name| Some((name, with_exposed_provenance(ours(name)?)));
        // SAFETY: each stands in for its namesake.
        unsafe { library.redefine(&Vec::from_iter(names.iter().filter_map(with_ours))) };
        Some(())
    };
    image::with_containing(functions[0], lead).is_some()
}

impl Detour {
    /// For later look-ups. Returns the original, if the library has one.
    fn redefine_in(&self, library: &Image) -> Option<usize> {
        let original = library.function(self.name)?;
        self.original.store(original, Relaxed);
        // SAFETY: `code` does what the original does.
        unsafe { library.redefine(&[(self.name, self.code as *const ())]) };
        Some(original)
    }

    /// For every caller. A weak reference to a name that nothing defines stays null.
    fn install_in(&self, allocator: &Image) {
        let Some(original) = self.redefine_in(allocator) else { return };
        image::for_each(|image| {
            // The allocator may call itself through a slot that is not bound yet.
            let target = if image.contains(original) { original } else { self.code as usize };
            // SAFETY: as above.
            unsafe { image.rebind(self.name, Some(original), with_exposed_provenance(target)) };
        });
    }
}

fn pointer_to(block: Block) -> *mut c_void {
    with_exposed_provenance_mut(block.start())
}

/// # Safety
/// As for `free`.
unsafe fn discard(block: Block, _: usize, _: usize) -> usize {
    // SAFETY: the caller's promise.
    unsafe { allocator::free(pointer_to(block)) };
    0
}

/// # Safety
/// As for `realloc`.
unsafe fn resize(block: Block, size: usize, _: usize) -> usize {
    // SAFETY: the caller's promise.
    let moved = unsafe { allocator::reallocate(pointer_to(block), size) };
    // SAFETY: that block is new. Allocators differ in what they return for a size of zero.
    if size == 0 { unsafe { next::realloc(next::malloc(1), 0) } } else { moved }.expose_provenance()
}

/// # Safety
/// As for jemalloc's `rallocx`.
unsafe fn resize_with_flags(block: Block, size: usize, flags: usize) -> usize {
    /// `MALLOCX_LG_ALIGN` and `MALLOCX_ZERO`.
    const ALIGNMENT: usize = 0x3f;
    const ZERO: usize = 0x40;
    let request = Request::aligned(size, 1 << (flags & ALIGNMENT));
    let moved = allocator::copied(block, allocator::allocate(request), size);
    if !moved.is_null() {
        // SAFETY: the new block has `size` bytes, and the caller gives the old one up.
        unsafe {
            if flags & ZERO != 0 && size > block.size() {
                moved.byte_add(block.size()).write_bytes(0, size - block.size());
            }
            allocator::free(pointer_to(block));
        }
    }
    moved.expose_provenance()
}

fn measure(block: Block, _: usize, _: usize) -> usize {
    block.size()
}
