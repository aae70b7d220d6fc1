//! One lock for each group of addresses, so that unrelated objects rarely wait for each other.

use super::fork::{ForkLock, Forkable};
use super::lock::{Guard, Lock, PairGuard};

pub const STRIPE_BITS: u32 = 6;
pub const STRIPE_COUNT: usize = 1 << STRIPE_BITS;

/// Which stripe an address belongs to.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Stripe(usize);

impl Stripe {
    #[inline(always)]
    pub fn of(address: usize) -> Self {
        // All bits count: malloc's per-thread arenas hand out addresses that differ only at the top.
        Self(address.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (usize::BITS - STRIPE_BITS))
    }

    #[inline(always)]
    pub fn from_index(index: usize) -> Self {
        Self(index % STRIPE_COUNT)
    }

    pub fn index(self) -> usize {
        self.0
    }
}

/// Two cache lines, since x86 CPUs fetch them in pairs.
#[repr(align(128))]
pub struct Padded<T>(Lock<T>);

impl<T> Padded<T> {
    pub const fn new(data: T) -> Self {
        Self(Lock::new(data))
    }
}

pub struct Striped<T>(pub [Padded<T>; STRIPE_COUNT]);

/// A `Striped` with `$data` in every stripe, for a `static`.
macro_rules! striped {
    ($data:expr) => {
        $crate::sys::stripes::Striped(
            [const { $crate::sys::stripes::Padded::new($data) };
                $crate::sys::stripes::STRIPE_COUNT],
        )
    };
}
pub(crate) use striped;

impl<T> Striped<T> {
    #[inline(always)]
    pub fn get(&self, stripe: Stripe) -> &Lock<T> {
        &self.0[stripe.0 % STRIPE_COUNT].0
    }

    #[inline(always)]
    #[cfg_attr(debug_assertions, track_caller)]
    pub fn lock(&self, address: usize) -> Guard<'_, T> {
        self.get(Stripe::of(address)).lock()
    }

    #[inline(always)]
    #[cfg_attr(debug_assertions, track_caller)]
    pub fn lock_pair(&self, first: Stripe, second: Stripe) -> PairGuard<'_, T> {
        self.get(first).lock_with(self.get(second))
    }

    pub fn iter(&self) -> impl Iterator<Item = &Lock<T>> {
        self.0.iter().map(|padded| &padded.0)
    }
}

impl<T: Forkable + Send> ForkLock for Striped<T> {
    fn before_fork(&self) {
        self.iter().for_each(Lock::before_fork);
    }

    unsafe fn after_fork(&self, in_child: bool) {
        // SAFETY: `before_fork` reached every stripe.
        self.iter().for_each(|lock| unsafe { lock.after_fork(in_child) });
    }
}
