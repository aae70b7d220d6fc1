//! Fast enumeration.

use crate::ffi::types::id;
use crate::gnustep::enumeration;

/// Called by `for (... in ...)` when the collection has changed. It goes to the handler, or else to
/// another library's function of this name, such as GNUstep Base's. With neither it is fatal.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn objc_enumerationMutation(collection: id) {
    enumeration::mutated(collection);
}

/// Sets the function that objc_enumerationMutation() calls. If that returns, the loop goes on.
/// NULL removes it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn objc_setEnumerationMutationHandler(
    handler: Option<unsafe extern "C-unwind" fn(collection: id)>,
) {
    enumeration::set_handler(handler);
}
