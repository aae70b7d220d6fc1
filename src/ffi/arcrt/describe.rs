//! Seeing inside an object.

use crate::check::leaks;
use crate::ffi::types::id;
use crate::language::describe;
use crate::startup;

/// Prints what the runtime knows of a value to standard error: its tag and payload, or else where
/// it lives, its isa field by field, its counts and its weak variables; then its associations.
/// Under the checks it adds what holds the object, where it was allocated, and its ledger.
/// It sends no message and changes no count. From gdb: `call (void)arcrt_describe(object)`.
#[unsafe(no_mangle)]
pub extern "C" fn arcrt_describe(object: id) {
    startup::start();
    let entry = arcrt_describe as extern "C" fn(_) as usize;
    describe::print(object, |object| leaks::describe(object, entry));
}
