//! Heap snapshots.

use crate::check::snapshot;
use crate::ffi::types::BOOL;
use crate::startup;
use std::ffi::{CStr, OsStr, c_char};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

/// Writes the living objects, and the pointers between them, to a file for `arcrt-heap`. Other
/// threads go on meanwhile. From gdb: `call (char)arcrt_write_snapshot("now.heapsnapshot")`.
///
/// Returns `NO`, after a report, if the file cannot be written, or unless the process runs under
/// `arcrt-check` or with `ARCRT_CHECK=heap`. A file that had the name is then left as it was.
///
/// # Safety
/// `path` must be null or a C string.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn arcrt_write_snapshot(path: *const c_char) -> BOOL {
    startup::start();
    // SAFETY: the caller's promise.
    let path = (!path.is_null()).then(|| unsafe { CStr::from_ptr(path) }.to_bytes());
    let entry = arcrt_write_snapshot as unsafe extern "C" fn(_) -> _ as usize;
    snapshot::write_now(path.map(|path| Path::new(OsStr::from_bytes(path))), entry).into()
}
