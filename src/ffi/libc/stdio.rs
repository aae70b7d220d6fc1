//! The calls by which a program chooses its standard error.

use crate::check::process::{next, stderr};
use libc::{FILE, STDERR_FILENO, c_char, c_int};

fn accepted(descriptor: c_int) -> c_int {
    if descriptor == STDERR_FILENO {
        stderr::accept();
    }
    descriptor
}

/// # Safety
/// As for `freopen`.
unsafe fn reopen(path: *const c_char, mode: *const c_char, stream: *mut FILE) -> *mut FILE {
    // SAFETY: the caller's promise, and the result is null or an open stream.
    unsafe {
        let stream = next::freopen(path, mode, stream);
        if !stream.is_null() {
            accepted(libc::fileno(stream));
        }
        stream
    }
}

super::stand_ins! {
    fn dup2(from: c_int, to: c_int) -> c_int {
        accepted(next::dup2(from, to))
    }

    fn dup3(from: c_int, to: c_int, flags: c_int) -> c_int {
        accepted(next::dup3(from, to, flags))
    }

    fn freopen(path: *const c_char, mode: *const c_char, stream: *mut FILE) -> *mut FILE {
        reopen(path, mode, stream)
    }

    fn freopen64(path: *const c_char, mode: *const c_char, stream: *mut FILE) -> *mut FILE {
        reopen(path, mode, stream)
    }
}
