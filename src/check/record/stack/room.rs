//! Stack space for making a report, which the program's own thread or coroutine may not have.

use crate::check::process::signals;
use crate::check::process::thread::{self, Inside};
use crate::sys::kernel;
use corosensei::stack::DefaultStack;

/// Reading debug information takes some tens of kilobytes, and demangling recurses.
const ROOM: usize = 256 << 10;

/// Runs `work` on a temporary stack, unless this one is known to have enough left.
pub fn with_room<T>(work: impl FnOnce() -> T) -> T {
    let _inside = Inside::enter();
    match (!thread::current().has_room(ROOM)).then(|| DefaultStack::new(ROOM)) {
        // The kernel would take the signal stack for free, and put the next handler over this one.
        Some(Ok(stack)) if signals::current_stack().ss_flags & libc::SS_ONSTACK != 0 => {
            let mask = signals::block_all_but_crashes();
            let result = corosensei::on_stack(stack, work);
            kernel::replace_signal_mask(mask);
            result
        }
        Some(Ok(stack)) => corosensei::on_stack(stack, work),
        _ => work(),
    }
}
