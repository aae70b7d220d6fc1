//! Checking in a test that an object dies.

use crate::check::leaks;
use crate::ffi::types::id;
use crate::startup;
use std::ffi::c_long;

/// Says that `object` is about to die. If it is still alive at the next `arcrt_check_deallocs`, or
/// else at exit, that is an error, and the report shows what holds it.
///
/// It does nothing unless the process runs under `arcrt-check`, or with `ARCRT_CHECK=leaks`. Nil,
/// tagged pointers and constants are ignored.
#[unsafe(no_mangle)]
pub extern "C" fn arcrt_expect_dealloc(object: id) {
    startup::start();
    leaks::expect_dealloc(object);
}

/// Reports each object that was passed to `arcrt_expect_dealloc` and is still alive, and returns how
/// many there are. They are then no longer expected to die.
///
/// Returns -1 when `arcrt_expect_dealloc` does nothing.
#[unsafe(no_mangle)]
pub extern "C" fn arcrt_check_deallocs() -> c_long {
    startup::start();
    let entry = arcrt_check_deallocs as extern "C" fn() -> _ as usize;
    leaks::check_deallocs(entry).map_or(-1, |count| count as c_long)
}
