//! `NSPointerArray` moves weak slots with `realloc` and frees them without notice, so the runtime
//! must not keep their addresses.

use crate::memory::count;
use crate::memory::variable::Variable;
use crate::memory::weak::{self, movable};
use crate::object::Id;
use crate::sys::image::{Image, Rebinding};

/// Redirects Base's own stores, so that the program's weak variables keep their plain addresses.
pub(super) fn adapt_to(base: &Image) {
    // SAFETY: each replacement has the signature and the contract of the function named.
    let outcomes = unsafe {
        [
            base.rebind("objc_storeWeak", None, store as *const ()),
            base.rebind("objc_initWeak", None, init as *const ()),
        ]
    };
    if outcomes.contains(&Rebinding::Refused) || super::holds_the_runtime(base) {
        crate::memory::weak::use_handles_for_every_slot();
    }
}

extern "C-unwind" fn store(slot: Variable, value: Id) -> Id {
    if !movable::is_handle(value) {
        return movable::store(slot, value);
    }
    // To copy a weak map or hash table, Base passes what the old slots hold as the objects.
    let mut old_slot = value;
    // SAFETY: a handle may be moved to any word, and this one outlives the call.
    let object = weak::load_retained(unsafe { Variable::from_pointer(&raw mut old_slot) });
    let stored = movable::store(slot, object);
    count::release(object);
    stored
}

extern "C-unwind" fn init(slot: Variable, value: Id) -> Id {
    movable::init(slot, value)
}
