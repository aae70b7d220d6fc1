//! Reading the heap at exit while other threads may still be changing it.

use std::ptr::{NonNull, null_mut};

const CAPACITY: usize = 1 << 16;
/// A lock that another thread held at the fork is never released in the copy.
const PATIENCE_SECONDS: u32 = 60;

#[repr(C)]
struct Answer<T> {
    /// One more than the number of items, once they are all there.
    end: usize,
    items: [T; CAPACITY],
}

/// Runs `search` where no other thread can interfere: here if there is none, or else in a forked
/// copy of the process, where whatever they left half done can harm only the search. Its results
/// may point only to what existed before, and those of a copy are cut at `CAPACITY`.
pub fn collect<T: Copy>(search: impl FnOnce() -> Vec<T>) -> Option<Vec<T>> {
    let is_alone =
        || std::fs::read_dir("/proc/self/task").is_ok_and(|threads| threads.count() == 1);
    if crate::sys::thread::is_only_thread() || is_alone() {
        return Some(search());
    }
    let (access, kind) =
        (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_SHARED | libc::MAP_ANONYMOUS);
    // SAFETY: the mapping is new, zeroed and large enough. The copy fills it in before it ends, and
    // we read it only afterwards. An id from `fork` is our own child's, and zero is a valid
    // signal action.
    unsafe {
        let memory = libc::mmap(null_mut(), size_of::<Answer<T>>(), access, kind, -1, 0);
        let answer = NonNull::new(memory)
            .filter(|_| memory != libc::MAP_FAILED)?
            .cast::<Answer<T>>()
            .as_ptr();
        let items = (&raw mut (*answer).items).cast::<T>();
        // While the signal is ignored, neither the program's handler nor its `wait` learns of the
        // copy, and our own `waitpid` fails once that has ended.
        let (mut ignore, mut on_child): (libc::sigaction, _) = std::mem::zeroed();
        ignore.sa_sigaction = libc::SIG_IGN;
        libc::sigaction(libc::SIGCHLD, &ignore, &mut on_child);
        let copy = libc::fork();
        if copy == 0 {
            prepare_copy();
            let found = search();
            let length = found.len().min(CAPACITY);
            items.copy_from_nonoverlapping(found.as_ptr(), length);
            (&raw mut (*answer).end).write_volatile(length + 1);
            // Even `_exit` lets a sanitizer or valgrind flush the program's output a second time.
            libc::kill(libc::getpid(), libc::SIGKILL);
        }
        while copy > 0
            && libc::waitpid(copy, null_mut(), 0) < 0
            && *libc::__errno_location() == libc::EINTR
        {}
        libc::sigaction(libc::SIGCHLD, &on_child, null_mut());
        let length = (&raw const (*answer).end).read_volatile().checked_sub(1)?;
        Some(std::slice::from_raw_parts(items, length).to_vec())
    }
}

/// Makes sure that the copy ends, and without running the program's handlers or dumping core.
fn prepare_copy() {
    // SAFETY: zero is a valid signal set, and the rest take no pointers.
    unsafe {
        let mut blocked = std::mem::zeroed();
        libc::sigfillset(&mut blocked);
        for signal in [libc::SIGALRM, libc::SIGABRT] {
            libc::signal(signal, libc::SIG_DFL);
            libc::sigdelset(&mut blocked, signal);
        }
        libc::sigprocmask(libc::SIG_SETMASK, &blocked, null_mut());
        libc::setrlimit(libc::RLIMIT_CORE, &libc::rlimit { rlim_cur: 0, rlim_max: 0 });
        libc::alarm(PATIENCE_SECONDS);
    }
}
