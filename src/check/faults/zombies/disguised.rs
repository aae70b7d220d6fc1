//! A dead object's address, in a form that the search for leaks does not follow.
//!
//! A queue that grows leaves its old contents to the program's next `malloc`, and by then a new object
//! may be at each address.

use crate::object::Object;
use std::ptr::{NonNull, with_exposed_provenance_mut};

/// Higher addresses sort first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Disguised(usize);

impl From<Object> for Disguised {
    #[inline(always)]
    fn from(object: Object) -> Self {
        Self(!object.address())
    }
}

impl Disguised {
    #[inline(always)]
    pub fn address(self) -> usize {
        !self.0
    }

    #[inline(always)]
    pub fn memory(self) -> NonNull<u8> {
        // SAFETY: it was an object's address, which is not null.
        unsafe { NonNull::new_unchecked(with_exposed_provenance_mut(self.address())) }
    }
}
