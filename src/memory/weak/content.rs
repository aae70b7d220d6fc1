//! What a weak variable can hold.

use crate::memory::variable::Variable;
use crate::object::{Id, Object};
use crate::sys::stripes::{STRIPE_BITS, Stripe};
use std::num::NonZeroUsize;

/// Stands for an object in slots that may move without notice. It names a side table and a serial
/// number that is never used again, so it needs no count and is safe to read after the death.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Handle(NonZeroUsize);

impl Handle {
    /// No address in user space has this bit.
    const MARK: NonZeroUsize = NonZeroUsize::new(1 << 63).unwrap();
    /// Clears the bits that mark a tagged pointer.
    const STRIPE_SHIFT: u32 = 3;

    pub fn new(stripe: Stripe, serial: usize) -> Self {
        Self(Self::MARK | (serial << STRIPE_BITS | stripe.index()) << Self::STRIPE_SHIFT)
    }

    /// For bits that are not those of a tagged pointer.
    #[inline(always)]
    pub fn is_one(bits: usize) -> bool {
        bits & Self::MARK.get() != 0
    }

    pub fn bits(self) -> usize {
        self.0.get()
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Content {
    /// Nil or a tagged pointer, which is never registered.
    Immediate(Id),
    /// It may be looked into only once it is found in the variable under its table's lock.
    Address(Object),
    Handle(Handle),
}

impl Content {
    /// What a weak variable holds now, and the bits by which to tell later that it still does.
    #[inline(always)]
    pub fn read(variable: Variable) -> (Self, usize) {
        let bits = variable.bits();
        // SAFETY: only the weak calls write the variable. A handle is told apart below, and
        // `Address` says when its object is valid.
        let value = unsafe { Id::from_bits(bits) };
        let content = match value.object() {
            None => Self::Immediate(value),
            Some(object) if !Handle::is_one(bits) => Self::Address(object),
            Some(handle) => Self::Handle(Handle(handle.key())),
        };
        (content, bits)
    }

    /// Puts this in a weak variable.
    #[inline(always)]
    pub fn write(self, variable: Variable) {
        match self {
            Self::Immediate(value) => variable.set(value),
            Self::Address(object) => variable.set(object.id()),
            // SAFETY: only `read` is used on a weak variable, and it knows handles.
            Self::Handle(handle) => unsafe { variable.set_bits(handle.bits()) },
        }
    }

    /// The lock that whoever replaces this content of `variable` must hold.
    #[inline(always)]
    pub fn stripe(self, variable: Variable) -> Stripe {
        match self {
            // With no object to agree on, racing stores meet at the variable's own stripe.
            Self::Immediate(_) => Stripe::of(variable.address().get()),
            Self::Address(object) => Stripe::of(object.address()),
            Self::Handle(handle) => Stripe::from_index(handle.bits() >> Handle::STRIPE_SHIFT),
        }
    }
}
