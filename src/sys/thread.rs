//! Who is running, and whether anyone else can be.

use super::arch;
use super::report::fatal;
use once_cell::race::OnceBox;
use std::ffi::c_void;
use std::os::unix::fs::MetadataExt;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

unsafe extern "C" {
    safe static __libc_single_threaded: AtomicU8;
}

/// True until the process starts a second thread. The answer holds until this thread next runs
/// user code, since only it could start one.
#[inline(always)]
pub fn is_only_thread() -> bool {
    // Relaxed: glibc clears the flag in `pthread_create`, which orders it for the new thread.
    __libc_single_threaded.load(Relaxed) != 0
}

/// How many threads the kernel lists, or 0 without `/proc`. It takes no descriptor that the program
/// may count on.
pub fn count() -> u64 {
    // The folder has a link for each thread, and two more.
    std::fs::metadata("/proc/self/task").map_or(0, |folder| folder.nlink().saturating_sub(2))
}

/// The byte that `is_only_thread` reads.
#[cfg(target_arch = "x86_64")]
pub fn only_thread_flag() -> *const AtomicU8 {
    &raw const __libc_single_threaded
}

/// Tells running threads apart. It survives `fork`, and may be reused after its thread ends.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct ThreadId(usize);

impl ThreadId {
    #[inline(always)]
    pub fn current() -> Self {
        Self(arch::thread_pointer())
    }
}

/// The calling thread's `pthread_t`, by which reports and debuggers name it.
pub fn handle() -> usize {
    // SAFETY: `pthread_self` has no preconditions.
    unsafe { libc::pthread_self() as usize }
}

/// A function that runs when a thread that has armed it exits, but not when the process does.
pub struct ExitHook {
    key: OnceBox<Key>,
    destructor: extern "C" fn(*mut c_void),
}

/// A thread that loses the race to make one drops its own.
struct Key(libc::pthread_key_t);

impl Drop for Key {
    fn drop(&mut self) {
        // SAFETY: the key is this value's own.
        unsafe { libc::pthread_key_delete(self.0) };
    }
}

impl ExitHook {
    pub const fn new(destructor: extern "C" fn(*mut c_void)) -> Self {
        Self { key: OnceBox::new(), destructor }
    }

    /// If the hook has already run on this thread, it runs again.
    pub fn arm(&self) {
        let key = self.key.get_or_init(|| {
            let mut key = 0;
            // SAFETY: `key` is writable.
            if unsafe { libc::pthread_key_create(&mut key, Some(self.destructor)) } != 0 {
                fatal!("the process has used up its pthread keys, and the runtime needs one");
            }
            Box::new(Key(key))
        });
        // SAFETY: the key is valid, and any value but null makes its destructor run.
        if unsafe { libc::pthread_setspecific(key.0, std::ptr::dangling()) } != 0 {
            fatal!("out of memory: the runtime could not set a pthread key");
        }
    }
}
