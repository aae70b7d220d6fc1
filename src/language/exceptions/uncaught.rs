//! The end of an exception that nothing catches.

use super::unwinder::{self, Exception};
use super::{Contents, catching, cxx};
use crate::class::selectors::known::{DESCRIPTION, UTF8_STRING};
use crate::dispatch::hooks::Hook;
use crate::dispatch::optional::Answer;
use crate::object::Id;
use crate::sys::report::fatal;
use std::ffi::{CStr, c_char};

pub type Handler = unsafe extern "C-unwind" fn(Id);

#[unsafe(export_name = "_objc_unexpected_exception")]
pub static HANDLER: Hook<Handler> = Hook::new(None);

/// Ends the process, because the unwinder gave `exception` back.
#[cold]
#[inline(never)]
pub(super) fn stop(exception: Exception) -> ! {
    /// The program's handler may end just its thread, and the object must not leak then.
    struct Handling;
    impl Drop for Handling {
        fn drop(&mut self) {
            catching::end();
        }
    }
    // SAFETY: the exception came back to us, and the guard ends its handling.
    unsafe { catching::begin(exception) };
    let _handling = Handling;
    report(exception)
}

/// What the C++ library calls when a thrown object breaks a C++ rule, such as `noexcept`.
pub(super) extern "C-unwind" fn terminate() -> ! {
    match cxx::library().and_then(cxx::Library::caught) {
        Some(exception) => report(exception),
        None => fatal!("terminating: C++ code could not pass on an Objective-C exception"),
    }
}

/// `objc_terminate`. An object that is being handled counts as uncaught. Anything else is left to
/// the C++ library, if there is one.
pub fn give_up() -> ! {
    let handled = catching::innermost().or_else(|| cxx::library()?.caught());
    if let Some(exception) = handled.filter(|&it| matches!(Contents::of(it), Contents::Object(_))) {
        report(exception)
    }
    cxx::library().inspect(|library| library.terminate());
    fatal!("terminating: objc_terminate was called, with no object being handled")
}

fn report(exception: Exception) -> ! {
    let Contents::Object(object) = Contents::of(exception) else {
        let class = exception.class().to_be_bytes();
        fatal!("terminating: nothing caught a foreign exception of class {}", class.escape_ascii());
    };
    report_object(object)
}

/// Ends the process, because nothing has caught `object`.
pub fn report_object(object: Id) -> ! {
    const ADVICE: &str = "The stack has not been unwound, so a debugger or core dump shows the \
        throw; to see an earlier one, break on objc_exception_throw.";
    let is_nested = unwinder::is_on_stack(consult_program as *const () as usize);
    match if is_nested { None } else { consult_program(object) } {
        Some(text) => fatal!("terminating: uncaught exception {object}: {text}\n{ADVICE}"),
        None => fatal!("terminating: uncaught exception {object}\n{ADVICE}"),
    }
}

/// Calls the program's handler, then asks the object to describe itself. Either may throw in turn;
/// finding this function on the stack tells so, and unlike a flag stays true to a `longjmp`.
#[inline(never)]
fn consult_program(object: Id) -> Option<String> {
    if let Some(handler) = HANDLER.get() {
        // SAFETY: a handler takes any thrown object.
        unsafe { handler(object) };
    }
    // SAFETY: by Foundation's conventions these return an object, and null or a C string.
    unsafe {
        let description: Id = Answer::of(object.class()?, object, DESCRIPTION)?.get();
        let text: *const c_char = Answer::of(description.class()?, description, UTF8_STRING)?.get();
        (!text.is_null()).then(|| CStr::from_ptr(text).to_string_lossy().into_owned())
    }
}
