//! What a signal handler has interrupted.

use super::rules::Rule;
use super::steps::unwind;
use super::walk::Moment;
use crate::check::process::images;

/// Whether this thread is in a handler that stopped the runtime's code, or a call from there to the
/// C library. That code may hold a lock.
pub fn has_interrupted_runtime() -> bool {
    let (mut is_interrupted, mut found) = (false, false);
    if Moment::now().stack.is_in_signal_handler() {
        unwind(|return_address, rule| {
            let call = return_address - 1;
            found = is_interrupted && images::is_in_runtime_library(call);
            is_interrupted &= images::is_in_c_library(call);
            is_interrupted |= rule.has(Rule::SIGNAL);
            !found
        });
    }
    found
}
