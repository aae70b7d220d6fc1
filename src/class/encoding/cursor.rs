//! A position in a C string whose length is not known.

use std::ffi::{CStr, c_char};
use std::marker::PhantomData;
use std::ptr::NonNull;

/// Points at a byte of a terminated string, or at its terminator, and never moves past that.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Cursor<'a> {
    next: NonNull<u8>,
    text: PhantomData<&'a CStr>,
}

impl<'a> From<&'a CStr> for Cursor<'a> {
    fn from(text: &'a CStr) -> Self {
        Self { next: NonNull::from_ref(text.to_bytes_with_nul()).cast(), text: PhantomData }
    }
}

impl<'a> Cursor<'a> {
    /// # Safety
    /// `text` must be null, or a terminated string that stays unchanged for `'a`.
    pub unsafe fn from_ptr(text: *const c_char) -> Option<Self> {
        NonNull::new(text.cast_mut().cast()).map(|next| Self { next, text: PhantomData })
    }

    pub fn as_ptr(self) -> *const c_char {
        self.next.as_ptr().cast()
    }

    /// The next byte, which is 0 at the end.
    #[inline]
    pub fn peek(self) -> u8 {
        // SAFETY: the cursor is within the string or at its terminator.
        unsafe { self.next.read() }
    }

    /// Returns the next byte, and moves past it unless it is the terminator.
    #[inline]
    pub fn take(&mut self) -> u8 {
        let byte = self.peek();
        if byte != 0 {
            // SAFETY: at least the terminator follows.
            self.next = unsafe { self.next.add(1) };
        }
        byte
    }

    /// Moves past `byte` if it comes next.
    #[inline]
    pub fn eat(&mut self, byte: u8) -> bool {
        self.peek() == byte && self.take() != 0
    }

    /// Moves past the bytes that are wanted, and returns them.
    #[inline(always)]
    pub fn take_while(&mut self, wanted: impl FnMut(u8) -> bool) -> &'a [u8] {
        let start = self.next;
        self.skip_while(wanted);
        // SAFETY: the cursor has just passed these bytes of the string.
        unsafe { std::slice::from_raw_parts(start.as_ptr(), self.next.offset_from_unsigned(start)) }
    }

    #[inline(always)]
    pub fn skip_while(&mut self, mut wanted: impl FnMut(u8) -> bool) {
        while wanted(self.peek()) && self.take() != 0 {}
    }

    /// The bytes from here to `end`, or to the terminator if `end` is not ahead in this string.
    pub fn until(self, end: Self) -> &'a [u8] {
        let (mut probe, mut length) = (self, 0);
        while probe != end && probe.take() != 0 {
            length += 1;
        }
        // SAFETY: the probe has just passed that many bytes of the string.
        unsafe { std::slice::from_raw_parts(self.next.as_ptr(), length) }
    }
}
