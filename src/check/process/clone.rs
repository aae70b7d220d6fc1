//! Short-lived copies of the process, which the program cannot notice.
//!
//! They are made by the bare system call. glibc's `fork` would run the program's fork handlers,
//! wipe the other threads' keys in the copy, and end in a `SIGCHLD`.

use super::signals;
use crate::sys::kernel;
use std::io;
use std::ptr::{NonNull, null_mut};
use std::time::Duration;

pub struct Child(pub libc::pid_t);

/// Runs `work` in a copy that has only the calling thread, and is killed after `patience`.
/// The caller must hold the locks for a `fork`. Another thread may have held any of glibc's, so `work`
/// may use Rust's allocator, but not `malloc` or any other function of glibc's that takes a lock.
pub fn spawn(patience: Duration, work: impl FnOnce()) -> io::Result<Child> {
    // SAFETY: the copy has its own memory and never returns, and zero is a valid signal set.
    unsafe {
        let (mut all, mut before) = std::mem::zeroed();
        libc::sigfillset(&mut all);
        libc::pthread_sigmask(libc::SIG_SETMASK, &all, &mut before);
        let clone = |signal: libc::c_int| {
            libc::syscall(libc::SYS_clone, signal as usize, 0usize, 0usize, 0usize, 0usize)
        };
        // qemu knows no child without a signal.
        let mut id = clone(0);
        if id < 0 && io::Error::last_os_error().raw_os_error() == Some(libc::EINVAL) {
            id = clone(libc::SIGCHLD);
        }
        if id == 0 {
            signals::stop_catching(libc::SIGABRT);
            // glibc blocks every other signal while it waits for some of its locks.
            signals::end_after(libc::SIGKILL, patience);
            kernel::note_being_a_copy();
            libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
            libc::setrlimit(libc::RLIMIT_CORE, &libc::rlimit { rlim_cur: 0, rlim_max: 0 });
            // The program may have used up its file descriptors.
            libc::close(0);
            let mut files = std::mem::zeroed();
            libc::getrlimit(libc::RLIMIT_NOFILE, &mut files);
            libc::setrlimit(
                libc::RLIMIT_NOFILE,
                &libc::rlimit { rlim_cur: files.rlim_max, ..files },
            );
            work();
            libc::_exit(0);
        }
        let result = if id < 0 { Err(io::Error::last_os_error()) } else { Ok(Child(id as _)) };
        libc::pthread_sigmask(libc::SIG_SETMASK, &before, null_mut());
        result
    }
}

impl Child {
    /// Returns the signal that ended it, unless the program has waited for it first.
    pub fn wait(self) -> Option<i32> {
        let mut status = 0;
        // SAFETY: `status` is writable.
        while unsafe { libc::waitpid(self.0, &mut status, libc::__WALL) } < 0 {
            if io::Error::last_os_error().kind() != io::ErrorKind::Interrupted {
                return None;
            }
        }
        libc::WIFSIGNALED(status).then(|| libc::WTERMSIG(status))
    }

    pub fn has_ended(&self) -> bool {
        let options = libc::WEXITED | libc::WNOHANG | libc::WNOWAIT | libc::__WALL;
        // SAFETY: zero is a valid `siginfo_t`, which the call fills in only for a child that has ended.
        unsafe {
            let mut state: libc::siginfo_t = std::mem::zeroed();
            libc::waitid(libc::P_PID, self.0 as _, &mut state, options) < 0 || state.si_pid() != 0
        }
    }
}

/// Zeroed memory that a process shares with the copies that it makes later.
pub struct Shared<T> {
    start: NonNull<T>,
    length: usize,
}

impl<T> Shared<T> {
    /// # Safety
    /// Zero must be a valid `T`, and a process may write only while the others leave it alone,
    /// except through atomics.
    pub unsafe fn new(length: usize) -> io::Result<Self> {
        let kind = libc::MAP_SHARED | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
        let access = libc::PROT_READ | libc::PROT_WRITE;
        // SAFETY: a new mapping disturbs nothing.
        let start = unsafe { libc::mmap(null_mut(), length * size_of::<T>(), access, kind, -1, 0) };
        let start = NonNull::new(start.cast()).filter(|_| start != libc::MAP_FAILED);
        start.map(|start| Self { start, length }).ok_or_else(io::Error::last_os_error)
    }

    pub fn items(&mut self) -> &mut [T] {
        // SAFETY: see `new`.
        unsafe { std::slice::from_raw_parts_mut(self.start.as_ptr(), self.length) }
    }
}

impl<T> Drop for Shared<T> {
    fn drop(&mut self) {
        // SAFETY: the mapping is this value's own.
        unsafe { libc::munmap(self.start.as_ptr().cast(), self.length * size_of::<T>()) };
    }
}
