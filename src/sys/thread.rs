//! Who is running, and whether anyone else can be.

use super::report::fatal;
use super::{arch, kernel};
use once_cell::race::OnceBox;
use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::ops::Range;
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

/// Tells running threads apart. It survives `fork`, and may be reused after its thread ends.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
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

/// The addresses that the calling thread's stack may grow to fill. Absent if memory has run out.
pub fn stack_bounds() -> Option<Range<usize>> {
    stack_bounds_from_glibc().or_else(main_stack_bounds_from_limit)
}

fn stack_bounds_from_glibc() -> Option<Range<usize>> {
    let mut attributes = MaybeUninit::uninit();
    let (mut lowest, mut size) = (std::ptr::null_mut(), 0);
    // SAFETY: the attributes are read and destroyed only after glibc has filled them in.
    unsafe {
        if libc::pthread_getattr_np(libc::pthread_self(), attributes.as_mut_ptr()) != 0 {
            return None;
        }
        libc::pthread_attr_getstack(attributes.as_ptr(), &mut lowest, &mut size);
        libc::pthread_attr_destroy(attributes.as_mut_ptr());
    }
    Some(lowest.addr()..lowest.addr() + size)
}

/// For the main thread glibc reads `/proc`, which may be missing, and takes a file descriptor.
fn main_stack_bounds_from_limit() -> Option<Range<usize>> {
    // SAFETY: none of these has preconditions.
    let (is_main, path) =
        unsafe { (libc::gettid() == libc::getpid(), libc::getauxval(libc::AT_EXECFN) as usize) };
    // The kernel puts the program's path at the very top.
    let top = path + libc::PATH_MAX as usize;
    is_main.then(|| top.saturating_sub(limit(libc::RLIMIT_STACK) as usize)..top)
}

/// A cap on the address space can stop the main thread's stack short of its bounds. Under one, this
/// makes the kernel map the stack down to `address` now.
pub fn can_grow_stack_to(address: usize) -> bool {
    limit(libc::RLIMIT_AS) == libc::RLIM_INFINITY || kernel::can_read(address)
}

fn limit(resource: libc::__rlimit_resource_t) -> libc::rlim_t {
    let mut limits = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: 0 };
    // SAFETY: `limits` is writable.
    unsafe { libc::getrlimit(resource, &mut limits) };
    limits.rlim_cur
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
                fatal!("the process has used up its pthread keys, and autorelease pools need one");
            }
            Box::new(Key(key))
        });
        // SAFETY: the key is valid, and any value but null makes its destructor run.
        if unsafe { libc::pthread_setspecific(key.0, std::ptr::dangling()) } != 0 {
            fatal!("out of memory: the runtime could not set a pthread key");
        }
    }
}
