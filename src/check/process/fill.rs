//! The patterns in new and in freed memory. No stale pointer survives them, and a write to freed
//! memory shows. As a pointer, each is neither nil nor tagged, and lies in no address space.

use super::pages;
use crate::sys::sanitizer::peek;
use std::ops::Range;

const NEW: u8 = 0x58;
const FREED: u8 = 0x68;
pub const NEW_WORD: usize = usize::from_ne_bytes([NEW; _]);
pub const FREED_WORD: usize = usize::from_ne_bytes([FREED; _]);

/// More would make the kernel supply pages that the program may never touch. The rest is fresh, or
/// was wiped when it was last freed.
const MOST_NEW: usize = 4 << 10;
/// From this size on, whole pages are given back in place of being filled, for the same reason.
const LARGE: usize = 64 << 10;

/// # Safety
/// `range` must be writable, and its contents unwanted.
#[inline(always)]
unsafe fn set(range: Range<usize>, byte: u8) {
    // SAFETY: the caller's promise.
    unsafe {
        std::ptr::with_exposed_provenance_mut::<u8>(range.start).write_bytes(byte, range.len())
    }
}

/// # Safety
/// `range` must be memory from `malloc` whose contents are unwanted.
#[inline(always)]
pub unsafe fn as_new(range: Range<usize>) {
    // SAFETY: the caller's promise.
    unsafe { set(range.start..range.end.min(range.start + MOST_NEW), NEW) }
}

/// # Safety
/// As for `as_new`.
#[inline(always)]
pub unsafe fn as_freed(range: Range<usize>) {
    // SAFETY: the caller's promise, and these parts lie within the range.
    unsafe {
        if range.len() < LARGE {
            return set(range, FREED);
        }
        let whole = pages::within(range.clone());
        set(range.start..whole.start, FREED);
        set(whole.end..range.end, FREED);
        if !pages::discard(whole.clone()) {
            set(whole, 0);
        }
    }
}

/// # Safety
/// `range` must be readable.
#[inline(always)]
unsafe fn first_other_than(byte: u8, range: Range<usize>) -> Option<usize> {
    const WORD: usize = size_of::<usize>();
    let pattern = usize::from_ne_bytes([byte; _]);
    // SAFETY: the caller's promise. Only a faulty program writes there meanwhile.
    let bytes: &[u8] = unsafe {
        std::slice::from_raw_parts(std::ptr::with_exposed_provenance(range.start), range.len())
    };
    let (words, rest) = bytes.as_chunks::<WORD>();
    // No early exit, so that the loop is vectorised.
    let changes = words.iter().fold(0, |all, &word| all | usize::from_ne_bytes(word) ^ pattern);
    if changes == 0 && rest.iter().all(|&it| it == byte) {
        return None;
    }
    bytes.iter().position(|&it| it != byte).map(|offset| range.start + offset)
}

/// An address in `range` that has been written since `as_freed`.
///
/// # Safety
/// `range` must be readable.
#[inline(always)]
pub unsafe fn written_since_freed(range: Range<usize>) -> Option<usize> {
    #[inline(never)]
    unsafe fn in_large(range: Range<usize>) -> Option<usize> {
        let (whole, page) = (pages::within(range.clone()), crate::sys::pages::size());
        // SAFETY: `written_since_freed`'s contract, and these parts lie within the range.
        unsafe {
            let mut found = first_other_than(FREED, range.start..whole.start);
            pages::for_each_resident(whole.clone(), |start| {
                found = found.or_else(|| first_other_than(0, start..start + page));
            });
            found.or_else(|| first_other_than(FREED, whole.end..range.end))
        }
    }
    // SAFETY: the caller's promise.
    unsafe { if range.len() < LARGE { first_other_than(FREED, range) } else { in_large(range) } }
}

/// The same since `as_new`, for a short range.
///
/// # Safety
/// `range` must be readable.
pub unsafe fn written_since_new(range: Range<usize>) -> Option<usize> {
    // SAFETY: the caller's promise.
    unsafe { first_other_than(NEW, range) }
}

/// The first word of `range` that holds `pattern`.
///
/// # Safety
/// `range` must be readable.
pub unsafe fn find(pattern: usize, range: Range<usize>) -> Option<usize> {
    let words = (range.start..range.end & !7).step_by(8);
    // SAFETY: the caller's promise.
    words.take(MOST_NEW / 8).find(|&address| unsafe { peek(address) } == pattern)
}
