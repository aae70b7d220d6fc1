//! The fork handlers, and with them the order of the runtime's locks.

use crate::check;
use crate::class::{protocol, selectors, table};
use crate::dispatch::{initialize, tracing};
use crate::language::blocks::trampolines;
use crate::language::loader;
use crate::language::{accessors, synchronized};
use crate::memory::{associations, side_table};
use crate::object::tagged;
use crate::sys::fork::ForkLock;

/// Every lock. One may be taken while another is held only if it comes later here.
static LOCK_ORDER: &[&dyn ForkLock] = &[
    &accessors::OBJECT_LOCKS,
    &accessors::STRUCT_LOCKS,
    &synchronized::TABLES,
    &trampolines::TRAMPOLINES,
    &associations::TABLES,
    &side_table::SIDE_TABLES,
    &loader::WAITING,
    &initialize::INITIALIZING,
    &table::CLASSES,
    &protocol::registry::PROTOCOLS,
    &tracing::HOOKS,
    &selectors::SELECTORS,
    &tagged::REGISTRATION,
    &check::LOCKS,
];

pub extern "C" fn before() {
    LOCK_ORDER.iter().for_each(|lock| lock.before_fork());
}

/// # Safety
/// Must follow `before` on this thread.
pub unsafe extern "C" fn in_parent() {
    // SAFETY: the caller's promise.
    unsafe { after(false) }
}

/// # Safety
/// Must follow `before` on the thread that forked.
pub unsafe extern "C" fn in_child() {
    // SAFETY: the caller's promise.
    unsafe { after(true) }
}

unsafe fn after(in_child: bool) {
    // SAFETY: `before` reached every lock.
    LOCK_ORDER.iter().rev().for_each(|lock| unsafe { lock.after_fork(in_child) });
}

/// Registered early, so that the program's own handlers run while the runtime is unlocked.
pub(super) fn install_handlers() {
    type Handler = unsafe extern "C" fn();
    unsafe extern "C" {
        fn __register_atfork(before: Handler, parent: Handler, child: Handler, owner: usize)
        -> i32;
    }
    // `pthread_atfork` would name this library as their owner, and so drop them during `exit`,
    // while other threads and later exit handlers may still fork.
    // SAFETY: glibc calls the handlers in the pairs that they require, and we are never unloaded.
    unsafe { __register_atfork(before, in_parent, in_child, 0) };
}
