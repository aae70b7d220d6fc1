//! What the program has asked of the system: blocks, mappings, threads and children.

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
pub mod settings;
pub mod signals;
pub mod space;
pub mod stderr;
pub mod stop;
mod table;
pub mod thread;
pub mod threads;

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
    if !threads::is_alone() {
        crate::sys::image::walk_without_lock();
    }
    threads::after_fork_in_child();
}

/// How many forks lie between the start of the program and this process.
#[inline(always)]
pub fn generation() -> u32 {
    FORKS.load(Relaxed)
}

/// False in a child of `vfork`, which runs in its parent's.
fn owns_its_memory() -> bool {
    OWNER.load(Relaxed) == std::process::id()
}
