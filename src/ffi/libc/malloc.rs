//! `<stdlib.h>` and `<malloc.h>`, and the two of `<string.h>` that an allocator may define too.

use crate::check::allocator::{self, Request, out_of_memory};
use crate::check::process::next;
use crate::sys::inside::Inside;
use crate::sys::pages;
use std::ffi::{c_char, c_int, c_void};

super::stand_ins! {
    fn malloc(size: usize) -> *mut c_void {
        allocator::allocate(Request::new(size))
    }

    fn calloc(count: usize, size: usize) -> *mut c_void {
        let Some(size) = count.checked_mul(size) else { return out_of_memory() };
        allocator::allocate(Request::zeroed(size))
    }

    fn realloc(block: *mut c_void, size: usize) -> *mut c_void {
        allocator::reallocate(block, size)
    }

    fn reallocarray(block: *mut c_void, count: usize, size: usize) -> *mut c_void {
        let Some(size) = count.checked_mul(size) else { return out_of_memory() };
        realloc(block, size)
    }

    fn free(block: *mut c_void) {
        allocator::free(block)
    }

    fn free_sized(block: *mut c_void, _size: usize) {
        free(block)
    }

    fn free_aligned_sized(block: *mut c_void, _alignment: usize, _size: usize) {
        free(block)
    }

    fn memalign(alignment: usize, size: usize) -> *mut c_void {
        aligned(alignment, size)
    }

    fn aligned_alloc(alignment: usize, size: usize) -> *mut c_void {
        aligned(alignment, size)
    }

    fn posix_memalign(result: *mut *mut c_void, alignment: usize, size: usize) -> c_int {
        if !alignment.is_power_of_two() || alignment < size_of::<usize>() {
            return libc::EINVAL;
        }
        let block = aligned(alignment, size);
        if block.is_null() {
            return libc::ENOMEM;
        }
        *result = block;
        0
    }

    fn valloc(size: usize) -> *mut c_void {
        aligned(pages::size(), size)
    }

    fn pvalloc(size: usize) -> *mut c_void {
        let Some(size) = size.checked_next_multiple_of(pages::size()) else { return out_of_memory() };
        aligned(pages::size(), size)
    }

    fn malloc_usable_size(block: *mut c_void) -> usize {
        allocator::usable_size(block)
    }

    fn malloc_trim(spare: usize) -> c_int {
        under_its_locks(|| next::malloc_trim(spare))
    }

    fn mallopt(option: c_int, value: c_int) -> c_int {
        under_its_locks(|| next::mallopt(option, value))
    }

    fn mallinfo() -> libc::mallinfo {
        under_its_locks(|| next::mallinfo())
    }

    fn mallinfo2() -> libc::mallinfo2 {
        under_its_locks(|| next::mallinfo2())
    }

    fn malloc_stats() {
        under_its_locks(|| next::malloc_stats())
    }

    fn malloc_info(options: c_int, stream: *mut libc::FILE) -> c_int {
        under_its_locks(|| next::malloc_info(options, stream))
    }

    fn strdup(text: *const c_char) -> *mut c_char {
        copy_of(text, libc::strlen(text))
    }

    fn strndup(text: *const c_char, most: usize) -> *mut c_char {
        copy_of(text, libc::strnlen(text, most))
    }
}

/// A handler that interrupts such a call must not wait for a lock of the checks. A `fork` may hold that,
/// and be waiting for the allocator's.
fn under_its_locks<T>(call: impl FnOnce() -> T) -> T {
    let _inside = Inside::enter();
    call()
}

#[inline(always)]
fn aligned(alignment: usize, size: usize) -> *mut c_void {
    let Some(alignment) = alignment.checked_next_power_of_two() else { return out_of_memory() };
    allocator::allocate(Request::aligned(size, alignment))
}

/// # Safety
/// `text` must have `length` bytes.
unsafe fn copy_of(text: *const c_char, length: usize) -> *mut c_char {
    // SAFETY: the caller's promise, and the block has room for them and a terminator.
    unsafe {
        let copy = malloc(length + 1).cast::<c_char>();
        if !copy.is_null() {
            copy.copy_from_nonoverlapping(text, length);
            copy.add(length).write(0);
        }
        copy
    }
}
