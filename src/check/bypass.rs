//! Closing the ways round our `malloc` and `mmap`: a library that is opened with `RTLD_DEEPBIND`, a
//! `dlsym` on the library that has them, and an allocator's other names for its functions.
//!
//! A block that was freed or resized unseen would stay in the table as it was. And an allocator may be told
//! a block's size, which is not what we asked it for.

use super::allocator::{self, Request};
use super::process::{blocks, images, next};
use crate::sys::image::{self, Image};
use once_cell::race::OnceNonZeroUsize;
use std::ffi::{c_int, c_void};
use std::num::NonZeroUsize;

// The libraries that the program starts with have found our definitions of these already.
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

const FREE: &[&str] = &[
    "__libc_free",
    "dallocx",
    "sdallocx",
    "mi_free",
    "mi_free_size",
    "mi_free_aligned",
    "mi_free_size_aligned",
    "tc_free",
    "tc_free_sized",
    "tc_cfree",
];
const RESIZE: &[&str] = &["__libc_realloc", "mi_realloc", "tc_realloc"];
/// `xallocx` resizes in place, and may decline by giving the size as it is.
const MEASURE: &[&str] = &["sallocx", "xallocx", "mi_usable_size", "tc_malloc_size"];

static RALLOCX: OnceNonZeroUsize = OnceNonZeroUsize::new();

/// For the library's constructor.
pub fn close() {
    // Most small commands have no such way, and closing would add a sixth to their time.
    if images::is_in_c_library(next::allocator()) && image::find_map(has_a_way_round).is_none() {
        return;
    }
    with_library_of(next::mapping_functions(), |library| lead_to_ours(library, MAPPING));
    with_library_of(next::allocator_functions(), |allocator| {
        lead_to_ours(allocator, ALLOCATING);
        replace_other_names(allocator);
    });
}

fn has_a_way_round(image: &Image) -> Option<()> {
    let start = image.extent().start;
    let is_programs = !images::is_in_c_library(start) && !images::is_in_runtime_library(start);
    let ways = ["dlopen", "dlsym", "__libc_free", "__libc_realloc"];
    (is_programs && ways.iter().any(|name| image.mentions(name))).then_some(())
}

/// Only if one library has them all. One that wraps a few would find ours where it looks for the rest.
fn with_library_of(functions: [usize; 6], action: impl Fn(&Image)) {
    image::with_containing(functions[0], |library| {
        functions.iter().all(|&it| library.contains(it)).then(|| action(library))
    });
}

fn lead_to_ours(library: &Image, names: &[&str]) {
    for name in names {
        // Not the first definition, which may be the executable's wrapper of these very functions.
        let ours = image::with_containing(close as fn() as usize, |it| it.definition(name));
        if let Some(code) = ours {
            // SAFETY: it stands in for its namesake.
            unsafe { library.redefine(name, std::ptr::with_exposed_provenance(code)) };
        }
    }
}

fn replace_other_names(allocator: &Image) {
    if let Some(original) = allocator.definition("rallocx").and_then(NonZeroUsize::new) {
        let _ = RALLOCX.set(original);
    }
    for (names, code) in [
        (FREE, free as *const ()),
        (RESIZE, resize as *const ()),
        (MEASURE, measure as *const ()),
        (&["rallocx"], rallocx as *const ()),
    ] {
        // SAFETY: each stand-in does the job of its names, and ignores only their hints.
        names.iter().for_each(|name| unsafe { replace(allocator, name, code) });
    }
}

/// # Safety
/// As for [`Image::rebind`].
unsafe fn replace(allocator: &Image, name: &str, code: *const ()) {
    // A weak reference to one that nothing defines must stay null.
    let Some(original) = allocator.definition(name) else { return };
    image::for_each(|image| {
        // The allocator's `free` may call it through a slot that is not bound yet.
        let is_own = image.contains(original);
        let target = if is_own { std::ptr::with_exposed_provenance(original) } else { code };
        // SAFETY: the caller's promise.
        unsafe { image.rebind(name, Some(original), target) };
    });
    // SAFETY: the same.
    unsafe { allocator.redefine(name, code) };
}

/// The allocator's own blocks go straight back, since our `free` would search for a fault first.
unsafe extern "C" fn free(pointer: *mut c_void) {
    // SAFETY: the program gives the block up.
    unsafe {
        match blocks::at(pointer.addr()) {
            Some(_) => allocator::free(pointer),
            None => next::free(pointer),
        }
    }
}

unsafe extern "C" fn resize(pointer: *mut c_void, size: usize) -> *mut c_void {
    // SAFETY: the program keeps the contract of `realloc`.
    unsafe {
        match blocks::at(pointer.addr()) {
            None => next::realloc(pointer, size),
            // Allocators differ in what they then return.
            Some(_) if size == 0 => {
                allocator::free(pointer);
                next::realloc(next::malloc(1), 0)
            }
            Some(_) => allocator::reallocate(pointer, size),
        }
    }
}

unsafe extern "C" fn measure(pointer: *mut c_void) -> usize {
    // SAFETY: the program says that the block is in use.
    unsafe { allocator::usable_size(pointer) }
}

unsafe extern "C" fn rallocx(pointer: *mut c_void, size: usize, flags: c_int) -> *mut c_void {
    type Signature = unsafe extern "C" fn(*mut c_void, usize, c_int) -> *mut c_void;
    /// `MALLOCX_LG_ALIGN` and `MALLOCX_ZERO`.
    const ALIGNMENT: c_int = 0x3f;
    const ZERO: c_int = 0x40;
    let Some(block) = blocks::at(pointer.addr()) else {
        let original = RALLOCX.get().expect("it is set before this is installed").get();
        // SAFETY: that is the function's signature, and the program keeps its contract.
        return unsafe { std::mem::transmute::<usize, Signature>(original)(pointer, size, flags) };
    };
    let request = Request::aligned(size, 1 << (flags & ALIGNMENT));
    let moved = allocator::copied(block, allocator::allocate(request), size);
    if !moved.is_null() {
        // SAFETY: the new block has `size` bytes, and the program gives the old one up.
        unsafe {
            if flags & ZERO != 0 && size > block.size() {
                moved.byte_add(block.size()).write_bytes(0, size - block.size());
            }
            allocator::free(pointer);
        }
    }
    moved
}
