//! Which of the pools' debugging options are on.

use crate::memory::observer;
use crate::sys::options::Variable;
use once_cell::race::OnceNonZeroUsize;
use std::num::NonZeroUsize;

bitflags::bitflags! {
    #[derive(Clone, Copy)]
    pub(super) struct Debugging: usize {
        const MISSING_POOLS = 1 << 1;
        const PAGE_PER_POOL = 1 << 2;
        const HIGH_WATER = 1 << 3;
        /// Known from the variable, since a C program may push pools before the observer is installed.
        const OBSERVED = 1 << 4;
    }
}

impl Debugging {
    #[inline]
    pub(super) fn current() -> Self {
        static READ: OnceNonZeroUsize = OnceNonZeroUsize::new();
        let read = READ.get_or_init(|| {
            let mut on = Self::empty();
            on.set(Self::MISSING_POOLS, Variable::DebugMissingPools.is_on());
            on.set(Self::PAGE_PER_POOL, Variable::DebugPoolAllocation.is_on());
            on.set(Self::HIGH_WATER, Variable::PrintPoolHighwater.is_on());
            on.set(Self::OBSERVED, observer::is_to_see_counting());
            NonZeroUsize::MIN | on.bits()
        });
        Self::from_bits_truncate(read.get())
    }

    /// Whether an option or an observer needs to see every operation.
    #[inline]
    pub(super) fn is_any(self) -> bool {
        !self.is_empty()
    }
}
