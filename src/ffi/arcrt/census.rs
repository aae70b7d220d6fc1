//! Counting living objects.

use crate::check::census;
use crate::ffi::types::{BOOL, Class};
use crate::startup;
use std::ffi::{CString, c_char, c_long, c_void};

/// Counts the living instances of exactly `cls`, or of every class if it is `Nil`. Heap blocks
/// count too; tagged pointers, constants and objects in the caller's own memory do not.
///
/// Returns -1 unless the process runs under `arcrt-check`, or with `ARCRT_CHECK=census` or another
/// check that keeps track of objects (any but `pools`).
#[unsafe(no_mangle)]
pub extern "C" fn arcrt_count_live_objects(cls: Class) -> c_long {
    startup::start();
    census::count(cls).map_or(-1, |count| count as c_long)
}

/// Calls `visit` for each class and allocation site that has living objects, the most numerous
/// first. A site reads `-[Ledger init] ledger.m:12`, and is valid during the call. The counts are
/// taken beforehand, so `visit` may do anything.
///
/// Returns `NO`, and visits nothing, when `arcrt_count_live_objects` would return -1.
///
/// # Safety
/// `visit` must be null, or accept `context`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn arcrt_census(
    visit: Option<
        unsafe extern "C-unwind" fn(
            cls: Class,
            site: *const c_char,
            count: usize,
            context: *mut c_void,
        ),
    >,
    context: *mut c_void,
) -> BOOL {
    startup::start();
    let Some(groups) = census::take() else { return false.into() };
    for group in groups {
        let site = CString::new(group.site).unwrap_or_default();
        if let Some(visit) = visit {
            // SAFETY: the caller's promise.
            unsafe { visit(Some(group.class), site.as_ptr(), group.count, context) };
        }
    }
    true.into()
}
