//! `objc/objc-exception.h`: throwing exceptions, and handling those that nothing catches.

use super::types::id;
use crate::gcc;
use crate::language::exceptions::{throwing, uncaught};
use crate::object::abi;

#[allow(non_camel_case_types)]
type objc_uncaught_exception_handler = Option<uncaught::Handler>;

/// What `@throw` calls. The object is retained until its last handler ends. It may be nil.
/// cbindgen:postfix=__attribute__((noreturn))
#[unsafe(no_mangle)]
pub extern "C-unwind" fn objc_exception_throw(object: id) {
    if abi::is_gcc() {
        gcc::exceptions::throw(object);
    }
    throwing::throw(object)
}

/// Ends the process. In a handler for an object, it does so as if nothing had caught that.
/// Otherwise it calls `std::terminate` if the program has C++, or else aborts with a report.
/// cbindgen:postfix=__attribute__((noreturn))
#[unsafe(no_mangle)]
pub extern "C-unwind" fn objc_terminate() {
    uncaught::give_up()
}

/// Sets the function that is given an object which nothing catches, and returns the previous one.
/// It runs where the object was thrown. If it returns, the process ends with a report.
#[unsafe(no_mangle)]
pub extern "C" fn objc_setUncaughtExceptionHandler(
    handler: objc_uncaught_exception_handler,
) -> objc_uncaught_exception_handler {
    uncaught::HANDLER.replace(handler)
}
