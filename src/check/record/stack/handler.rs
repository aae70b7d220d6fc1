//! What a signal handler has interrupted.

use super::rules::Rule;
use super::walk::Moment;
use crate::check::process::images;
use crate::language::exceptions::unwinder;

/// Whether this thread is in a handler that stopped the runtime's code, or a call from there to the
/// C library. That code may hold a lock.
pub fn has_interrupted_runtime() -> bool {
    let (mut is_interrupted, mut found) = (false, false);
    if Moment::now().stack.is_in_signal_handler() {
        unwinder::walk_stack(&mut |frame| {
            let call = frame.call_address();
            found = is_interrupted && images::is_in_runtime_library(call);
            is_interrupted &= images::is_in_c_library(call);
            is_interrupted |= call != usize::MAX && Rule::of(call + 1).has(Rule::SIGNAL);
            !found
        });
    }
    found
}
