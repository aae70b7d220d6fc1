//! libobjc2's questions about the runtime's features, and its switches for them.

use crate::class::redefinition;
use std::ffi::c_int;

/// Whether the runtime has one of the features in objc/capabilities.h.
#[unsafe(no_mangle)]
pub extern "C" fn objc_test_capability(capability: c_int) -> c_int {
    const TYPE_DEPENDENT_DISPATCH: c_int = 6;
    const LOW_MEMORY: c_int = 7;
    const GARBAGE_COLLECTION: c_int = 12;
    const TRACING: c_int = 17;
    let is_missing =
        matches!(capability, TYPE_DEPENDENT_DISPATCH | LOW_MEMORY | GARBAGE_COLLECTION);
    ((0..=TRACING).contains(&capability) && !is_missing).into()
}

/// In developer mode (objc/developer.h), a loaded class replaces an earlier one of its name. If
/// their superclass and ivars are the same, the earlier one gets its methods. If not, the name
/// passes to the new class.
#[unsafe(no_mangle)]
pub extern "C" fn objc_setDeveloperMode_np(mode: c_int) {
    const DEVELOPER: c_int = 1;
    redefinition::allow(mode == DEVELOPER);
}
