//! What was last found for the string at some address. Programs mostly pass the same literal again,
//! and then there is no need to measure it, hash it or take a lock.

use std::ffi::c_char;
use std::ptr::{NonNull, null_mut};
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

const BITS: u32 = 8;

/// It holds only hints: other strings share a place, and the one at an address may have changed.
pub(super) struct Recent<T>([AtomicPtr<T>; 1 << BITS]);

impl<T> Recent<T> {
    pub const fn new() -> Self {
        Self([const { AtomicPtr::new(null_mut()) }; _])
    }

    #[inline(always)]
    fn place(&self, text: *const c_char) -> &AtomicPtr<T> {
        &self.0[text.addr().wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (usize::BITS - BITS)]
    }

    #[inline(always)]
    pub fn hint(&self, text: *const c_char) -> Option<NonNull<T>> {
        // Acquire: pairs with `note`.
        NonNull::new(self.place(text).load(Acquire))
    }

    pub fn note(&self, text: *const c_char, found: *const T) {
        // Release: pairs with `hint`.
        self.place(text).store(found.cast_mut(), Release);
    }

    pub fn clear(&self) {
        // Relaxed: it publishes nothing.
        self.0.iter().for_each(|place| place.store(null_mut(), Relaxed));
    }
}
