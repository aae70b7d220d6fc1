//! `objc/hooks.h`.

use super::types::*;
use crate::dispatch::tracing;
use std::ffi::c_int;

/// Calls `hook` before each objc_msgSend() of this selector's name, with `is_return` 0. If the hook
/// answers NULL the method runs. If it answers (IMP)1 the method runs, and then the hook again with
/// `is_return` 1, no `method`, and the first word of the result. Any other answer runs instead of
/// the method. A NULL hook ends the tracing. Returns 0, or EINVAL for a NULL selector.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn objc_registerTracingHook(selector: SEL, hook: objc_tracing_hook) -> c_int {
    let Some(selector) = selector else { return libc::EINVAL };
    tracing::register(selector, hook);
    0
}
