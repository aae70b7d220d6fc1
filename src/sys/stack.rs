//! How far the calling thread's stack reaches.

use super::{arch, kernel};
use std::mem::MaybeUninit;
use std::ops::Range;

/// No page is smaller.
const PAGE: usize = 4096;

/// A search for the guard page gives up after this many bytes.
const LONGEST_SEARCH: usize = 256 << 20;

/// The addresses that the stack may grow to fill. For a thread that glibc made, they include its
/// thread-local variables.
///
/// glibc's answer takes memory, a system call that a sandbox may refuse, and for the main thread a
/// file in `/proc`. The other two ways take none of these.
pub fn bounds() -> Option<Range<usize>> {
    bounds_from_glibc()
        .or_else(|| if is_main() { Some(bounds_from_limit()) } else { bounds_from_guard() })
}

pub fn is_main() -> bool {
    // SAFETY: neither has preconditions.
    unsafe { libc::gettid() == libc::getpid() }
}

fn bounds_from_glibc() -> Option<Range<usize>> {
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

/// For the main thread.
pub fn bounds_from_limit() -> Range<usize> {
    // SAFETY: `getauxval` has no preconditions.
    let path = unsafe { libc::getauxval(libc::AT_EXECFN) } as usize;
    // The kernel puts the program's path at the very top. Each end errs towards the inside.
    let highest_top = path + libc::PATH_MAX as usize;
    highest_top.saturating_sub(size_limit())..(path + 1).next_multiple_of(PAGE)
}

/// glibc puts a thread's pointer at the top of its stack, and a guard page at the bottom.
fn bounds_from_guard() -> Option<Range<usize>> {
    let top = arch::thread_pointer();
    let furthest = top.saturating_sub(LONGEST_SEARCH);
    Some(readable_down_to(furthest, top)..top).filter(|bounds| bounds.start > furthest)
}

/// The most that the main thread's stack may grow to. The program can change it at any time.
pub fn size_limit() -> usize {
    limit(libc::RLIMIT_STACK) as usize
}

/// How near to `wanted`, which is within its bounds, the stack can really grow. A cap on the address
/// space can stop the main thread's short. Under one, this makes the kernel map that much now.
pub fn reach(wanted: usize) -> usize {
    if limit(libc::RLIMIT_AS) == libc::RLIM_INFINITY || kernel::can_read(wanted) {
        return wanted;
    }
    readable_down_to(wanted, arch::stack_pointer())
}

/// The lowest address, not below `furthest`, from which everything up to `top` can be read.
fn readable_down_to(furthest: usize, top: usize) -> usize {
    let mut lowest = top - top % PAGE;
    while lowest > furthest && kernel::can_read(lowest - PAGE) {
        lowest -= PAGE;
    }
    lowest.max(furthest)
}

fn limit(resource: libc::__rlimit_resource_t) -> libc::rlim_t {
    let mut limits = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: 0 };
    // SAFETY: `limits` is writable.
    unsafe { libc::getrlimit(resource, &mut limits) };
    limits.rlim_cur
}
