//! System calls, made directly: glibc's wrappers are cancellation points and set `errno`, and a
//! retain or a message send must be neither.

use super::sanitizer;
use std::ffi::c_long;
use std::sync::atomic::AtomicU32;
use std::time::Duration;

/// Returns the call's result, or the error number. Arguments that are left out are zero.
///
/// # Safety
/// The arguments must be valid for the system call.
unsafe fn call(number: c_long, arguments: &[usize]) -> Result<usize, i32> {
    let [a, b, c, d, e, f] = std::array::from_fn(|i| arguments.get(i).copied().unwrap_or(0));
    // SAFETY: `errno` is this thread's own, and the caller vouches for the arguments.
    unsafe {
        let errno = libc::__errno_location();
        let saved = *errno;
        let result = libc::syscall(number, a, b, c, d, e, f);
        let error = errno.replace(saved);
        usize::try_from(result).map_err(|_| error)
    }
}

/// Sleeps for about `duration`, or less if a signal arrives.
pub fn sleep(duration: Duration) {
    let time =
        libc::timespec { tv_sec: duration.as_secs() as _, tv_nsec: duration.subsec_nanos().into() };
    // SAFETY: `time` outlives the call, and the remainder pointer may be null.
    let _ = unsafe { call(libc::SYS_nanosleep, &[(&raw const time).expose_provenance()]) };
}

/// Writes as much of `bytes` as standard error will take.
pub fn write_to_stderr(mut bytes: &[u8]) {
    while !bytes.is_empty() {
        let arguments = [2, bytes.as_ptr().expose_provenance(), bytes.len()];
        // SAFETY: the buffer is readable for its length.
        match unsafe { call(libc::SYS_write, &arguments) } {
            Ok(written) => bytes = &bytes[written..],
            Err(libc::EINTR) => {}
            Err(_) => return,
        }
    }
}

/// Has the kernel read the word at `address`, which fails where a load would crash.
pub fn can_read(address: usize) -> bool {
    let word = address & !3;
    let compare = (libc::FUTEX_CMP_REQUEUE | libc::FUTEX_PRIVATE_FLAG) as usize;
    // SAFETY: the call compares the word with zero, and then wakes and moves none of its waiters.
    let probe = || unsafe { call(libc::SYS_futex, &[word, compare, 0, 0, word]) };
    let result = sanitizer::hidden_from_valgrind(probe);
    result != Err(libc::EFAULT)
}

/// Sleeps while `word` holds `expected`. It may also return for no reason.
pub fn wait(word: &AtomicU32, expected: u32) {
    futex(word, libc::FUTEX_WAIT, expected);
}

/// Wakes every thread that waits on `word`.
pub fn wake_all(word: &AtomicU32) {
    futex(word, libc::FUTEX_WAKE, i32::MAX as u32);
}

fn futex(word: &AtomicU32, operation: i32, value: u32) {
    let operation = (operation | libc::FUTEX_PRIVATE_FLAG) as usize;
    let arguments = [word.as_ptr().expose_provenance(), operation, value as usize];
    // SAFETY: the word is live and aligned, and a null timeout means none.
    let _ = unsafe { call(libc::SYS_futex, &arguments) };
}
