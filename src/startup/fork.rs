//! The fork handlers, and with them the order of the runtime's locks.

use crate::class::{cache, protocol, selectors, table};
use crate::dispatch::{initialize, resolve};
use crate::language::blocks::trampolines;
use crate::language::loader;
use crate::language::{accessors, libdispatch, synchronized};
use crate::memory::weak::thread_stacks;
use crate::memory::{associations, packed_count, side_table};
use crate::object::tagged;
use crate::sys::fork::ForkLock;
use crate::sys::report::fatal;
use crate::sys::tls::thread_state;
use crate::sys::{image, lock_rules};
use crate::{check, gcc};
use std::cell::Cell;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// Every lock. One may be taken while another is held only if it comes later here.
static LOCK_ORDER: &[&dyn ForkLock] = &[
    &accessors::OBJECT_LOCKS,
    &accessors::STRUCT_LOCKS,
    &synchronized::TABLES,
    &trampolines::TRAMPOLINES,
    &associations::TABLES,
    &side_table::SIDE_TABLES,
    &loader::WAITING,
    &gcc::loader::PENDING,
    &initialize::INITIALIZING,
    &table::CLASSES,
    &cache::GATE,
    &protocol::registry::PROTOCOLS,
    &selectors::SELECTORS,
    &tagged::REGISTRATION,
    &resolve::QUESTIONS,
    &thread_stacks::THREAD_STACKS,
    &check::LOCKS,
    &image::VISITS,
    &packed_count::OVERFLOW,
    &check::LAST_LOCKS,
];

thread_state! {
    /// How many calls of `before` this thread has yet to undo: a program may make one of its own.
    fn preparations() -> Cell<usize> = "arcrt_fork_preparations"
}

// The three handlers are never inlined, or the optimiser would merge each with its export. Taking its
// address would then give the export of any other copy of the runtime in the process.

#[inline(never)]
pub extern "C" fn before() {
    if preparations().replace(preparations().get() + 1) == 0 {
        LOCK_ORDER.iter().for_each(|lock| lock.before_fork());
    }
}

#[inline(never)]
pub extern "C" fn in_parent() {
    after(false);
}

/// # Safety
/// The process must be a new child, with no other thread.
#[inline(never)]
pub unsafe extern "C" fn in_child() {
    after(true);
}

fn after(in_child: bool) {
    let Some(rest) = preparations().get().checked_sub(1) else {
        fatal!("a fork handler was called on a thread that has not called _objc_atfork_prepare");
    };
    preparations().set(rest);
    if rest == 0 {
        // SAFETY: the count shows that `before` reached every lock on this thread.
        LOCK_ORDER.iter().rev().for_each(|lock| unsafe { lock.after_fork(in_child) });
        if in_child {
            thread_stacks::let_go_of_other_threads();
            libdispatch::after_fork_in_child();
        }
    }
}

/// Shows a debug build the order of the locks, once the checks have added theirs.
pub(super) fn rehearse() {
    lock_rules::learn_order(|| {
        before();
        in_parent();
    });
}

/// Registered early, so that the program's own handlers run while the runtime is unlocked.
pub fn install_handlers() {
    /// Relaxed: it only picks the thread that registers them.
    static IS_DONE: AtomicBool = AtomicBool::new(false);
    if IS_DONE.swap(true, Relaxed) {
        return;
    }
    // SAFETY: glibc calls the handlers in the pairs that they require, and we are never unloaded.
    unsafe { crate::sys::fork::register(Some(before), Some(in_parent), Some(in_child)) };
    #[cfg(feature = "checked")]
    check::process::lock_streams_before_fork();
}
