//! `NSPointerArray` moves weak slots with `realloc` and frees them without notice, so the runtime
//! must not keep their addresses.

use crate::memory::variable::Variable;
use crate::memory::weak::movable;
use crate::object::Id;
use crate::sys::image::{Image, Rebinding};

/// Redirects Base's own stores, so that the program's weak variables keep their plain addresses.
pub(super) fn adapt_to(base: &Image) {
    // SAFETY: each replacement has the signature and the contract of the function named.
    let outcomes = unsafe {
        [
            base.rebind("objc_storeWeak", store as *const ()),
            base.rebind("objc_initWeak", init as *const ()),
        ]
    };
    if outcomes.contains(&Rebinding::Refused) || super::holds_the_runtime(base) {
        movable::use_for_every_slot();
    }
}

extern "C-unwind" fn store(slot: Variable, value: Id) -> Id {
    movable::store(slot, value)
}

extern "C-unwind" fn init(slot: Variable, value: Id) -> Id {
    movable::init(slot, value)
}
