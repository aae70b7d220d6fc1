//! Reports on weak variables that were written without the weak calls.

use crate::memory::side_table::SIDE_TABLES;
use crate::memory::variable::Variable;
use crate::object::Object;
use crate::sys::options::Variable::DebugWeakErrors;
use crate::sys::report::{breakpoint_body, report};
use std::fmt::Arguments;

/// Called after each report of a misused weak variable, for a debugger to break on.
#[unsafe(no_mangle)]
#[inline(never)]
pub extern "C" fn objc_weak_error() {
    breakpoint_body!("objc_weak_error");
}

fn warn(finding: Arguments) {
    if DebugWeakErrors.is_on() {
        report!(
            "{finding}. This is probably incorrect use of objc_storeWeak() and objc_loadWeak(): a \
             weak variable was assigned, copied or freed as plain memory. Break on \
             objc_weak_error, or set OBJC_DEBUG_WEAK_ERRORS=FATAL, to debug"
        );
        objc_weak_error();
        DebugWeakErrors.halt_if_fatal();
    }
}

/// `value` may be long dead, so only its address is used.
#[cold]
#[inline(never)]
pub(super) fn unknown_variable(variable: Variable, value: Object) {
    warn(format_args!(
        "attempt to unregister the unknown weak variable at {:#x}, which holds {:#x}",
        variable.address(),
        value.address()
    ));
}

#[cold]
#[inline(never)]
pub(super) fn overwritten_variable(variable: Variable, found: usize, expected: Object) {
    warn(format_args!(
        "the weak variable at {:#x} holds {found:#x} instead of {expected}",
        variable.address()
    ));
}

/// Lists every overwritten variable first, since this may be one of them. Call with no lock held.
#[cold]
#[inline(never)]
pub(super) fn unregistered_load(variable: Variable, value: Object) {
    if !DebugWeakErrors.is_on() {
        return;
    }
    for table in SIDE_TABLES.iter() {
        for (registered, expected) in table.lock().weak.registrations() {
            let (address, found) = (registered.address(), registered.bits());
            if found != expected.address() {
                report!("the weak variable at {address:#x} holds {found:#x} instead of {expected}");
            }
        }
    }
    warn(format_args!(
        "the weak variable at {:#x} holds {:#x}, which has no weak references",
        variable.address(),
        value.address()
    ));
}
