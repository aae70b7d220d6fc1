//! Weak variables on the stacks of the threads that a `fork` leaves behind.
//!
//! In the child glibc reuses or unmaps those stacks, so a death must not write there. Until then
//! the child may still read such a variable. It gets a handle, which needs no clearing.
//!
//! glibc lists no stacks, so each thread notes its own. That misses a thread that lends a local but
//! never calls the runtime, and a plug-in's thread-local variables, which are on the heap. For those,
//! `WeakTable::clear` checks the memory of a variable that may be older than the fork.

use crate::memory::side_table::SIDE_TABLES;
use crate::memory::variable::Variable;
use crate::sys::fork::Forkable;
use crate::sys::lock::Lock;
use crate::sys::stack;
use crate::sys::table::{Map, new_map, shrink_if_sparse};
use crate::sys::thread::{ExitHook, ThreadId};
use crate::sys::tls::thread_state;
use std::cell::Cell;
use std::ops::Range;

/// Each includes the thread's static thread-local storage. The main thread's is never reused.
pub struct ThreadStacks(Map<ThreadId, Range<usize>>);

pub static THREAD_STACKS: Lock<ThreadStacks> = Lock::new(ThreadStacks(new_map()));

impl Forkable for ThreadStacks {}

thread_state!(fn is_noted() -> Cell<usize> = "arcrt_stack_is_noted");

/// Call with no lock held, before a weak store and when a thread first uses its pools.
#[inline(always)]
pub fn note_this_thread() {
    #[cold]
    #[inline(never)]
    extern "C" fn note() {
        static AT_EXIT: ExitHook = ExitHook::new(forget_this_thread);
        is_noted().set(1);
        if !stack::is_main()
            && let Some(bounds) = stack::bounds()
        {
            AT_EXIT.arm();
            THREAD_STACKS.lock().0.insert(ThreadId::current(), bounds);
        }
    }
    if is_noted().get() == 0 {
        note();
    }
}

extern "C" fn forget_this_thread(_: *mut std::ffi::c_void) {
    let stacks = &mut THREAD_STACKS.lock().0;
    stacks.remove(&ThreadId::current());
    shrink_if_sparse(stacks);
}

/// For a new child, before it can start a thread.
pub fn let_go_of_other_threads() {
    let mut stacks: Vec<Range<usize>> = {
        let all = &mut THREAD_STACKS.lock().0;
        all.extract_if(|&thread, _| thread != ThreadId::current()).map(|(_, it)| it).collect()
    };
    if stacks.is_empty() {
        return;
    }
    stacks.sort_by_cached_key(|stack| stack.end);
    let is_on_one = |variable: Variable| {
        let address = variable.address().get();
        let above = stacks.partition_point(|stack| stack.end <= address);
        stacks.get(above).is_some_and(|stack| stack.contains(&address))
    };
    SIDE_TABLES.iter().for_each(|table| table.lock().weak.give_handles_to(is_on_one));
}
