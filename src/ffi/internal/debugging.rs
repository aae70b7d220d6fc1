use crate::ffi::text;
use crate::memory::pool::{self, Token};
use crate::object::isa;
use crate::sys::report::fatal;
use std::ffi::{c_char, c_void};

/// For a Foundation: ends the process with `message`, as a fatal report of the runtime's own does.
/// cbindgen:postfix=__attribute__((noreturn))
#[unsafe(no_mangle)]
pub unsafe extern "C" fn arcrt_fatal(message: *const c_char) {
    // SAFETY: the program passes null or a string.
    fatal!("{}", unsafe { text(message) }.unwrap_or_default().to_string_lossy())
}

/// Lists this thread's pool pages, boundaries and objects on standard error.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn _objc_autoreleasePoolPrint() {
    pool::print::print();
}

/// The same as objc_autoreleasePoolPush().
#[unsafe(no_mangle)]
pub extern "C-unwind" fn _objc_autoreleasePoolPush() -> *mut c_void {
    pool::push().as_pointer()
}

/// The same as objc_autoreleasePoolPop().
#[unsafe(no_mangle)]
pub extern "C-unwind" fn _objc_autoreleasePoolPop(token: *mut c_void) {
    pool::pop(Token::from_pointer(token));
}

/// The header declares these by hand.
macro_rules! constants_for_debuggers {
    ($($name:ident = $value:expr;)*) => { $(#[unsafe(no_mangle)] static $name: usize = $value;)* };
}

constants_for_debuggers! {
    objc_debug_isa_class_mask = isa::CLASS_MASK;
    objc_debug_isa_magic_mask = isa::MAGIC_MASK;
    objc_debug_isa_magic_value = isa::MAGIC_VALUE;
    objc_debug_indexed_isa_magic_mask = 0;
    objc_debug_indexed_isa_magic_value = 0;
    objc_debug_indexed_isa_index_mask = 0;
    objc_debug_indexed_isa_index_shift = 0;
    _objc_has_weak_formation_callout = 1;
}
