//! Finding the code for a message. The sends themselves are in `sends`.

use super::types::*;
use crate::dispatch::{forwarding, lookup};
use std::ffi::c_void;

/// The code that a message would run. Call it with the same receiver and selector. For nil it
/// returns zero, and for a message with no method it forwards.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn objc_msg_lookup(receiver: id, selector: SEL) -> IMP {
    Some(lookup::for_receiver(receiver, selector?))
}

/// Like objc_msg_lookup(), searching from `target->super_class` up.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn objc_msg_lookup_super(
    target: *mut objc_super,
    selector: SEL,
) -> IMP {
    // SAFETY: the program passes a valid structure.
    Some(lookup::for_super(unsafe { &*target }, selector?))
}

/// Sets the functions that take a message which no object would, with the message's own arguments.
/// The second is for results that come back in memory, on x86-64. NULL removes one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn objc_setForwardHandler(handler: *mut c_void, handler_stret: *mut c_void) {
    forwarding::set_handlers(handler, handler_stret);
}
