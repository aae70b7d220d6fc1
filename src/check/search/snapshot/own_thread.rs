//! Starting a thread of the runtime's own.
//!
//! In a forked child, glibc would give it the stack of one of the parent's other threads, whose
//! variables the child may still read. So it brings a stack.

use crate::check::process::next;
use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::ptr::null_mut;

/// A whole number of pages, whatever their size.
const GUARD: usize = 64 << 10;

pub type Body = extern "C-unwind" fn(*mut c_void) -> *mut c_void;

/// As large as a thread's usual one, since thread-local variables and exit handlers use it too.
pub struct ThreadStack {
    bottom: *mut c_void,
    size: usize,
}

fn with_attributes<T>(action: impl FnOnce(*mut libc::pthread_attr_t) -> T) -> T {
    let mut attributes = MaybeUninit::uninit();
    // SAFETY: they are initialised before any other use, and destroyed after the last.
    unsafe {
        libc::pthread_attr_init(attributes.as_mut_ptr());
        let result = action(attributes.as_mut_ptr());
        libc::pthread_attr_destroy(attributes.as_mut_ptr());
        result
    }
}

impl ThreadStack {
    pub fn new() -> Option<Self> {
        let mut size = 0;
        // SAFETY: `size` is writable.
        with_attributes(|it| unsafe { libc::pthread_attr_getstacksize(it, &mut size) });
        let size = size.next_multiple_of(GUARD);
        let kind = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_STACK;
        // SAFETY: a new mapping disturbs nothing, and only a part of that is made writable.
        unsafe {
            let start = libc::mmap(null_mut(), size + GUARD, libc::PROT_NONE, kind, -1, 0);
            let stack = (start != libc::MAP_FAILED)
                .then(|| Self { bottom: start.byte_add(GUARD), size })?;
            let access = libc::PROT_READ | libc::PROT_WRITE;
            (libc::mprotect(stack.bottom, size, access) == 0).then_some(stack)
        }
    }

    /// # Safety
    /// No other thread may be on the stack, which must outlive this one, and `body` must expect
    /// `argument`.
    pub unsafe fn spawn(&self, body: Body, argument: *mut c_void) -> Option<libc::pthread_t> {
        let mut thread = 0;
        // SAFETY: the caller's promise.
        let has_started = with_attributes(|attributes| unsafe {
            libc::pthread_attr_setstack(attributes, self.bottom, self.size) == 0
                && next::pthread_create(&mut thread, attributes, body, argument) == 0
        });
        has_started.then_some(thread)
    }
}

impl Drop for ThreadStack {
    fn drop(&mut self) {
        // SAFETY: the mapping is this value's own, and it has outlived its thread.
        unsafe { libc::munmap(self.bottom.byte_sub(GUARD), self.size + GUARD) };
    }
}
