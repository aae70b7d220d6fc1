//! A variable of the program's that holds an object.

use crate::object::{Id, Object};
use crate::sys::atomic::AtomicUsize;
use std::num::NonZeroUsize;
use std::ptr::NonNull;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Release};

/// An `id *`. Whoever supplied it keeps it valid while it is used, and for as long as it is
/// registered as weak.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[repr(transparent)]
pub struct Variable(NonNull<AtomicUsize>);

impl Variable {
    /// # Safety
    /// `address` must be 8-aligned and keep this type's promise.
    #[inline(always)]
    pub unsafe fn at(address: NonZeroUsize) -> Self {
        Self(NonNull::with_exposed_provenance(address))
    }

    /// # Safety
    /// As for `at`.
    #[inline(always)]
    pub unsafe fn from_pointer(pointer: *mut Id) -> Self {
        // SAFETY: a valid variable is not at address 0.
        Self(unsafe { NonNull::new_unchecked(pointer) }.cast())
    }

    /// # Safety
    /// `object` must have an object-typed ivar at `offset`.
    #[inline(always)]
    pub unsafe fn in_object(object: Object, offset: isize) -> Self {
        // SAFETY: the caller's promise keeps the result inside the object.
        Self(unsafe { object.memory().offset(offset) }.cast())
    }

    #[inline(always)]
    pub fn address(self) -> NonZeroUsize {
        self.0.expose_provenance()
    }

    #[inline(always)]
    fn word(&self) -> &AtomicUsize {
        // SAFETY: the type promises a valid word.
        unsafe { self.0.as_ref() }
    }

    #[inline(always)]
    pub fn bits(self) -> usize {
        // Acquire: pairs with `set_bits`. A thread that finds a weak variable cleared takes no
        // lock, and may go on to free the variable.
        self.word().load(Acquire)
    }

    /// # Safety
    /// `bits` must be those of an `Id`, or if the variable is weak, of any `Content`.
    #[inline(always)]
    pub unsafe fn set_bits(self, bits: usize) {
        // Release: pairs with `bits`.
        self.word().store(bits, Release);
    }

    /// The value of a variable that is not weak.
    #[inline(always)]
    pub fn get(self) -> Id {
        // SAFETY: such a variable holds an `id`.
        unsafe { Id::from_bits(self.bits()) }
    }

    #[inline(always)]
    pub fn set(self, value: Id) {
        // SAFETY: it is an `Id`.
        unsafe { self.set_bits(value.bits()) }
    }

    /// Of two threads that race here, only one gets a given old value.
    pub fn swap(self, value: Id) -> Id {
        // AcqRel: pairs with itself, and with `bits` and `set_bits`.
        // SAFETY: as in `get`.
        unsafe { Id::from_bits(self.word().swap(value.bits(), AcqRel)) }
    }
}
