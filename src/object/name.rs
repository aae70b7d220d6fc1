//! Names as C holds them.

use std::ffi::{CStr, c_char};
use std::marker::PhantomData;
use std::ptr::NonNull;

/// A terminated string that has not been measured, as a `CStr` must be. Searching a list for one
/// mostly reads a single byte of each entry.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Name<'a>(NonNull<c_char>, PhantomData<&'a CStr>);

impl Name<'_> {
    /// # Safety
    /// `text` must be null, or terminated and unchanged for as long as the result is used.
    #[inline(always)]
    pub unsafe fn from_ptr(text: *const c_char) -> Option<Self> {
        NonNull::new(text.cast_mut()).map(|text| Self(text, PhantomData))
    }
}

impl<'a> From<&'a CStr> for Name<'a> {
    #[inline(always)]
    fn from(text: &'a CStr) -> Self {
        Self(NonNull::from_ref(text).cast(), PhantomData)
    }
}

impl PartialEq for Name<'_> {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        let (a, b) = (self.0, other.0);
        // SAFETY: both are terminated, so each has a byte after any that is not zero. Names of
        // ivars tend to begin alike.
        a == b
            || unsafe {
                a.read() == b.read()
                    && (a.read() == 0
                        || a.add(1).read() == b.add(1).read()
                            && libc::strcmp(a.as_ptr(), b.as_ptr()) == 0)
            }
    }
}
