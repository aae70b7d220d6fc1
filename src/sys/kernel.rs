//! System calls, made directly: glibc's wrappers are cancellation points and set `errno`, and a
//! retain or a message send must be neither.

use super::{arch, sanitizer};
use std::ffi::c_long;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::time::Duration;

/// Returns the call's result, or the error number. Arguments that are left out are zero.
///
/// # Safety
/// The arguments must be valid for the system call.
pub unsafe fn call(number: c_long, arguments: &[usize]) -> Result<usize, i32> {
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

fn timespec(duration: Duration) -> libc::timespec {
    libc::timespec { tv_sec: duration.as_secs() as _, tv_nsec: duration.subsec_nanos().into() }
}

/// Sleeps for about `duration`, or less if a signal arrives.
pub fn sleep(duration: Duration) {
    let time = timespec(duration);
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

pub fn status_of(file: i32) -> Option<libc::stat> {
    // SAFETY: zero is a valid `stat`, and the call only fills it in.
    unsafe {
        let mut status: libc::stat = std::mem::zeroed();
        call(libc::SYS_fstat, &[file as usize, (&raw mut status).expose_provenance()]).ok()?;
        Some(status)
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

/// The kernel's set of signals, a bit for each.
pub type SignalMask = u64;
pub const EVERY_SIGNAL: SignalMask = SignalMask::MAX;

/// Relaxed: a process that sets it has one thread.
static IS_COPY: AtomicBool = AtomicBool::new(false);

/// For a copy of the process, in which no lock that is given up may let the program's signals back in.
pub fn note_being_a_copy() {
    IS_COPY.store(true, Relaxed);
}

pub fn is_a_copy() -> bool {
    IS_COPY.load(Relaxed)
}

/// Sets which signals this thread blocks, and returns those that it blocked before.
pub fn replace_signal_mask(mask: SignalMask) -> SignalMask {
    let mut previous: SignalMask = 0;
    if is_a_copy() {
        return previous;
    }
    let (new, old) =
        ((&raw const mask).expose_provenance(), (&raw mut previous).expose_provenance());
    let arguments = [libc::SIG_SETMASK as usize, new, old, size_of::<SignalMask>()];
    // SAFETY: both sets outlive the call, and are of the size that is given.
    let _ = unsafe { call(libc::SYS_rt_sigprocmask, &arguments) };
    previous
}

/// Runs `body` with every signal blocked.
pub fn without_signals<R>(body: impl FnOnce() -> R) -> R {
    let mask = replace_signal_mask(EVERY_SIGNAL);
    let result = body();
    replace_signal_mask(mask);
    result
}

/// Sleeps while `word` holds `expected`. It may also return for no reason.
pub fn wait(word: &AtomicU32, expected: u32) {
    wait_at_most(word, expected, None);
}

/// Like `wait`. False if it ended because `limit` had passed.
pub fn wait_at_most(word: &AtomicU32, expected: u32, limit: Option<Duration>) -> bool {
    let limit = limit.map(timespec);
    let limit = limit.as_ref().map_or(0, |time| std::ptr::from_ref(time).expose_provenance());
    let operation = (libc::FUTEX_WAIT | libc::FUTEX_PRIVATE_FLAG) as usize;
    let arguments = [word.as_ptr().expose_provenance(), operation, expected as usize, limit];
    // SAFETY: the word is live and aligned, and the timeout is null or outlives the call.
    unsafe { call(libc::SYS_futex, &arguments) != Err(libc::ETIMEDOUT) }
}

/// Wakes every thread that waits on `word`.
#[inline(always)]
pub fn wake_all(word: &AtomicU32) {
    wake(word, i32::MAX as usize);
}

/// Wakes the thread that has waited on `word` for longest.
#[inline(always)]
pub fn wake_one(word: &AtomicU32) {
    wake(word, 1);
}

#[inline(always)]
fn wake(word: &AtomicU32, threads: usize) {
    let operation = (libc::FUTEX_WAKE | libc::FUTEX_PRIVATE_FLAG) as usize;
    // SAFETY: a wake uses the address only as a key.
    unsafe { arch::system_call(libc::SYS_futex, [word.as_ptr().addr(), operation, threads]) }
}
