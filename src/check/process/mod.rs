//! What the program has asked of the system: blocks, mappings, threads and children.

pub mod actions;
pub mod blocks;
pub mod children;
pub mod clone;
pub mod cpu;
pub mod fill;
pub mod guard;
pub mod images;
pub mod mappings;
pub mod next;
pub mod pages;
pub mod private_heap;
pub mod ranges;
mod relay;
pub mod settings;
pub mod signals;
pub mod space;
pub mod spares;
pub mod stderr;
pub mod stop;
mod table;
pub mod thread;
pub mod threads;

use crate::sys::thread::is_only_thread;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

// Relaxed, both: they are written only while the process has one thread.
static OWNER: AtomicU32 = AtomicU32::new(0);
static FORKS: AtomicU32 = AtomicU32::new(0);

/// For the library's constructor, on the main thread.
pub fn begin() {
    next::find_all();
    OWNER.store(std::process::id(), Relaxed);
    stderr::accept();
    images::own_thread_storage();
    if crate::sys::stack::is_main() {
        threads::enrol(crate::sys::stack::bounds_from_limit());
    }
}

pub fn after_fork_in_child() {
    OWNER.store(std::process::id(), Relaxed);
    FORKS.fetch_add(1, Relaxed);
    threads::after_fork_in_child();
}

/// How many forks lie between the start of the program and this process.
#[inline(always)]
pub fn generation() -> u32 {
    FORKS.load(Relaxed)
}

/// False in a child of `vfork`, which runs in its parent's, and in one that was made without the fork
/// handlers.
pub fn owns_its_memory() -> bool {
    [0, std::process::id()].contains(&OWNER.load(Relaxed))
}

/// Call just after the runtime's own fork handlers are registered, so that these surround them.
///
/// After the last handler, `fork` waits for the list of streams. Its holder may be waiting for a thread
/// that is in `malloc`, so the list must be had before our locks are taken.
pub fn lock_streams_before_fork() {
    unsafe extern "C" {
        safe fn _IO_list_lock();
        safe fn _IO_list_unlock();
    }
    // As `fork` does, they leave it alone in a process with one thread. In a child it resets the lock.
    extern "C" fn before() {
        if !is_only_thread() {
            _IO_list_lock();
        }
    }
    extern "C" fn in_parent() {
        if !is_only_thread() {
            _IO_list_unlock();
        }
    }
    // SAFETY: the lock is recursive, and the two calls pair up.
    unsafe { crate::sys::fork::register(Some(before), Some(in_parent), None) };
}
