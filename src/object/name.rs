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

    /// A hash of the text. It reads a byte at a time, since a wider read of a buffer that has just
    /// been filled waits for those writes.
    #[inline(always)]
    pub fn spelling(self) -> usize {
        // SAFETY: no byte is read after the terminator.
        let bytes = (0..).map(|index| unsafe { self.0.cast::<u8>().add(index).read() });
        bytes
            .take_while(|&byte| byte != 0)
            .fold(0, |hash, byte| hash.rotate_left(7) ^ byte as usize)
    }

    /// Whether they are one string in memory, as equal literals of one image mostly are.
    #[inline(always)]
    pub fn is(self, other: Name) -> bool {
        self.0 == other.0
    }

    /// A test that makes no call, and that few other names pass. It reads two bytes, since the
    /// names of ivars tend to share their first.
    #[inline(always)]
    pub fn begins_like(self, other: Name) -> bool {
        let (a, b) = (self.0, other.0);
        // SAFETY: both are terminated, so each has a byte after any that is not zero.
        unsafe { a.read() == b.read() && (a.read() == 0 || a.add(1).read() == b.add(1).read()) }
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
        // SAFETY: both are terminated.
        let compare = || unsafe { libc::strcmp(self.as_ptr(), other.as_ptr()) };
        self.is(*other) || self.begins_like(*other) && compare() == 0
    }
}
