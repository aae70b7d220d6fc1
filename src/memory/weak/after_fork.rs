//! The weak variables that the child of a threaded process inherits.
//!
//! glibc reuses or unmaps the stacks and the thread-local storage of the threads that a `fork` leaves
//! behind, with no notice, so a death must not write there. Nor does it say where they are. So each
//! variable that is not known to last gets a handle, which needs no clearing.

use crate::memory::side_table::SIDE_TABLES;
use crate::memory::variable::Variable;
use crate::sys::{image, stack, thread};
use std::cell::LazyCell;

/// For a new child, before it can start a thread.
pub fn let_go_of_other_threads() {
    // glibc keeps the parent's answer.
    if thread::is_only_thread() {
        return;
    }
    let lasting: LazyCell<Vec<_>> =
        LazyCell::new(|| image::executable().segments().chain(stack::bounds()).collect());
    let may_vanish =
        |variable: Variable| !lasting.iter().any(|range| range.contains(&variable.address().get()));
    for table in SIDE_TABLES.iter() {
        table.lock().weak.give_handles_to(may_vanish);
    }
}
