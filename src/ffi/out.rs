//! Handing results to C: optional out-parameters, and memory that the program will `free`.

use crate::sys::report::fatal;
use smallvec::SmallVec;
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

/// Memory from `malloc`, which is much quicker than glibc's `calloc`.
#[inline(always)]
pub fn room_for<T>(count: usize) -> *mut T {
    let size = count.saturating_mul(size_of::<T>());
    // SAFETY: `malloc` has no preconditions.
    let block = unsafe { libc::malloc(size) };
    if block.is_null() {
        fatal!("out of memory: the runtime could not allocate {size} bytes for a copy");
    }
    block.cast()
}

/// A copy of `items` with one zeroed entry after them.
#[inline(always)]
fn terminated<T: Copy>(items: &[T]) -> *mut T {
    let copy = room_for::<T>(items.len() + 1);
    // SAFETY: the new block has room for the items and one more.
    unsafe {
        copy.copy_from_nonoverlapping(items.as_ptr(), items.len());
        copy.add(items.len()).write_bytes(0, 1);
    }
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

/// [`list`] for items that can be gone through twice.
///
/// # Safety
/// As for `list`.
#[inline(always)]
pub unsafe fn list_of_counted<T>(
    items: Option<impl Iterator<Item = T> + Clone>,
    count: *mut c_uint,
) -> *mut T {
    let length = items.clone().map_or(0, Iterator::count);
    // SAFETY: the caller's promise.
    unsafe { store(count, length as c_uint) };
    let Some(items) = items.filter(|_| length > 0) else { return null_mut() };
    let copy = room_for::<T>(length + 1);
    // SAFETY: the new block has room for the items and one more, and no write goes beyond that.
    unsafe {
        items.take(length).enumerate().for_each(|(index, item)| copy.add(index).write(item));
        copy.add(length).write_bytes(0, 1);
    }
    copy
}

/// [`list`] for items that are still to be gathered.
///
/// # Safety
/// As for `list`.
#[inline]
pub unsafe fn list_of<T: Copy>(items: impl Iterator<Item = T>, count: *mut c_uint) -> *mut T {
    let mut gathered = SmallVec::<[T; 32]>::new();
    items.for_each(|item| gathered.push(item));
    // SAFETY: the caller's promise.
    unsafe { list(&gathered, count) }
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
