//! Stack space for making a report, which the program's own thread or coroutine may not have.

use crate::check::process::thread::{self, Inside};
use corosensei::stack::DefaultStack;

/// Reading debug information takes some tens of kilobytes, and demangling recurses.
const ROOM: usize = 256 << 10;

/// Runs `work` on a temporary stack, unless this one is known to have enough left.
pub fn with_room<T>(work: impl FnOnce() -> T) -> T {
    let _inside = Inside::enter();
    match (!thread::current().has_room(ROOM)).then(|| DefaultStack::new(ROOM)) {
        Some(Ok(stack)) => corosensei::on_stack(stack, work),
        _ => work(),
    }
}
