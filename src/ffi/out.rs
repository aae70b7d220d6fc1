//! Handing results to C: optional out-parameters, and memory that the program will `free`.

use crate::sys::report::fatal;
use std::ffi::{c_char, c_uint};
use std::ptr::null_mut;

/// # Safety
/// `place` must be null or writable.
pub unsafe fn store<T>(place: *mut T, value: T) {
    if !place.is_null() {
        // SAFETY: the caller's promise.
        unsafe { place.write(value) };
    }
}

/// Zeroed memory from `calloc`.
pub fn zeroed<T>(count: usize) -> *mut T {
    // SAFETY: `calloc` has no preconditions.
    let block = unsafe { libc::calloc(count, size_of::<T>()) };
    if block.is_null() {
        let size = count.saturating_mul(size_of::<T>());
        fatal!("out of memory: the runtime could not allocate {size} bytes for a copy");
    }
    block.cast()
}

/// A copy of `items` with one zeroed entry after them.
fn terminated<T: Copy>(items: &[T]) -> *mut T {
    let copy = zeroed::<T>(items.len() + 1);
    // SAFETY: the new block has room for the items.
    unsafe { copy.copy_from_nonoverlapping(items.as_ptr(), items.len()) };
    copy
}

pub fn string(text: &[u8]) -> *mut c_char {
    terminated(text).cast()
}

/// What the `copy…List` calls return: a terminated array, or null if there are no items.
///
/// # Safety
/// `count` must be null or writable.
pub unsafe fn list<T: Copy>(items: &[T], count: *mut c_uint) -> *mut T {
    // SAFETY: the caller's promise.
    unsafe { store(count, items.len() as c_uint) };
    if items.is_empty() { null_mut() } else { terminated(items) }
}

/// Stores as many of `items` as fit.
///
/// # Safety
/// `buffer` must be null, or have room for `capacity` entries.
pub unsafe fn fill<T>(buffer: *mut T, capacity: usize, items: impl Iterator<Item = T>) {
    let capacity = if buffer.is_null() { 0 } else { capacity };
    for (index, item) in items.take(capacity).enumerate() {
        // SAFETY: the caller's promise.
        unsafe { buffer.add(index).write(item) };
    }
}
