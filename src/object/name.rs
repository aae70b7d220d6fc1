//! Names as C holds them.

use std::ffi::{CStr, c_char};
use std::marker::PhantomData;
use std::ptr::NonNull;

/// A terminated string that has not been measured, as a `CStr` must be. Searching a list for one
/// mostly reads a single byte of each entry.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Name<'a>(NonNull<c_char>, PhantomData<&'a CStr>);

impl<'a> Name<'a> {
    /// # Safety
    /// `text` must be null, or terminated and unchanged for as long as the result is used.
    #[inline(always)]
    pub unsafe fn from_ptr(text: *const c_char) -> Option<Self> {
        NonNull::new(text.cast_mut()).map(|text| Self(text, PhantomData))
    }

    #[inline(always)]
    pub fn as_ptr(self) -> *const c_char {
        self.0.as_ptr()
    }

    #[inline(always)]
    pub fn measured(self) -> &'a CStr {
        // SAFETY: the type's promise.
        unsafe { CStr::from_ptr(self.as_ptr()) }
    }

    /// The same as `==`, but quicker if the answer is yes.
    #[inline(always)]
    pub fn is_as_expected(self, expected: Name) -> bool {
        // SAFETY: both are terminated.
        self.0 == expected.0 || unsafe { libc::strcmp(self.as_ptr(), expected.as_ptr()) } == 0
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
        let mut at = 0;
        loop {
            // SAFETY: both are terminated, and neither has ended before this byte.
            let (ours, theirs) = unsafe { (self.0.add(at).read(), other.0.add(at).read()) };
            if ours != theirs || ours == 0 {
                return ours == theirs;
            }
            at += 1;
        }
    }
}
