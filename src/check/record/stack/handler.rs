//! What a signal handler has interrupted.

use super::registers::Registers;
use super::rules::{Rule, function_start};
use super::steps::callers;
use crate::check::process::images;

/// Whether this thread is in a handler that stopped code which may hold a lock that the last checks
/// need: the runtime, libgcc's unwinder or a walk of the images, or a call from those to the C library.
pub fn has_interrupted_runtime() -> bool {
    let mut is_interrupted = false;
    callers(Registers::here(), None).any(|(return_address, rule)| {
        let may_hold_lock = is_interrupted
            && (rule.has(Rule::IN_RUNTIME | Rule::IN_UNWINDER)
                || function_start(return_address)
                    == Some(libc::dl_iterate_phdr as *const () as usize));
        is_interrupted &= images::is_in_c_library(return_address - 1);
        is_interrupted |= rule.has(Rule::SIGNAL);
        may_hold_lock
    })
}
