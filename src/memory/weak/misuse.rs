//! Reports on weak variables that were written without the weak calls.

use crate::memory::variable::Variable;
use crate::object::Object;
use crate::sys::options::Variable::DebugWeakErrors;
use crate::sys::report::{breakpoint_body, report};
use std::fmt::{self, Arguments, Display};

/// Called after each report of a misused weak variable, for a debugger to break on.
#[unsafe(no_mangle)]
#[inline(never)]
pub extern "C" fn objc_weak_error() {
    breakpoint_body!("objc_weak_error");
}

fn warn(finding: Arguments) {
    if DebugWeakErrors.is_on() {
        report!(
            "{finding}. Something assigned, copied or freed a weak variable as plain memory, where \
             only the weak calls such as objc_storeWeak may touch it. To stop here, set \
             OBJC_DEBUG_WEAK_ERRORS=FATAL or a breakpoint on objc_weak_error"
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
        "the weak variable at {:#x} holds {:#x}, but was never registered for that object",
        variable.address(),
        value.address()
    ));
}

#[cold]
#[inline(never)]
pub(super) fn overwritten_variable(variable: Variable, found: usize, expected: Object) {
    warn(format_args!("{}", overwritten(variable, found, expected)));
}

fn overwritten(variable: Variable, found: usize, expected: Object) -> impl Display {
    fmt::from_fn(move |out| {
        let address = variable.address();
        write!(out, "the weak variable at {address:#x} was set to {expected}, ")?;
        write!(out, "and has since been overwritten with {found:#x}")
    })
}

/// Lists the `registered` variables that were overwritten first, since this may be one of them.
pub(super) fn unregistered_load(
    variable: Variable,
    value: Object,
    registered: impl FnOnce(&mut dyn FnMut(Variable, Object)),
) {
    if !DebugWeakErrors.is_on() {
        return;
    }
    registered(&mut |other, expected| {
        let found = other.bits();
        if found != expected.address() {
            report!("{}", overwritten(other, found, expected));
        }
    });
    warn(format_args!(
        "the weak variable at {:#x} holds {:#x}, which has no weak references",
        variable.address(),
        value.address()
    ));
}
