//! What was last found for some key, most often the address of a string. Programs mostly pass the
//! same literal again, and then there is no need to measure it, hash it or take a lock.

use std::ptr::{NonNull, null_mut};
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

const BITS: u32 = 8;

/// It holds only hints: other keys share a place, and the string at an address may have changed.
pub(super) struct Recent<T>([AtomicPtr<T>; 1 << BITS]);

impl<T> Recent<T> {
    pub const fn new() -> Self {
        Self([const { AtomicPtr::new(null_mut()) }; _])
    }

    #[inline(always)]
    fn place(&self, key: usize) -> &AtomicPtr<T> {
        &self.0[key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (usize::BITS - BITS)]
    }

    #[inline(always)]
    pub fn hint(&self, key: usize) -> Option<NonNull<T>> {
        // Acquire: pairs with `note`.
        NonNull::new(self.place(key).load(Acquire))
    }

    pub fn note(&self, key: usize, found: *const T) {
        // Release: pairs with `hint`.
        self.place(key).store(found.cast_mut(), Release);
    }

    pub fn clear(&self) {
        // Relaxed: it publishes nothing.
        self.0.iter().for_each(|place| place.store(null_mut(), Relaxed));
    }
}
