//! The end of a message that nothing will take.

use super::arch;
use super::message::{Message, ask};
use crate::class::selectors::{self, known};
use crate::object::{ClassFlags, Imp};
use crate::sys::report::fatal;

/// The implementation of such a message.
#[unsafe(naked)]
pub(super) unsafe extern "C-unwind" fn unrecognized() {
    arch::route!(refuse)
}

/// Lets the receiver raise an exception, and otherwise ends the process.
extern "C-unwind" fn refuse(message: &mut Message) -> Imp {
    let Message { receiver, selector } = *message;
    let Some(class) = receiver.class() else { return arch::nil_method(selector) };
    // SAFETY: the method takes a selector.
    unsafe { ask::<()>(receiver, known::DOES_NOT_RECOGNIZE, selector) };
    let (sign, kind) = if class.has(ClassFlags::META) { ('+', "class") } else { ('-', "instance") };
    fatal!(
        "{sign}[{class} {}]: unrecognized selector sent to {kind} {:#x}. If the object should be \
         of another class, it may have been freed: run the program with arcrt-check",
        selectors::name(selector).to_string_lossy(),
        receiver.bits()
    )
}
