use crate::ffi::types::id;
use crate::language::accessors;
use crate::memory::associations::{self, Policy};
use std::ffi::c_void;

/// cbindgen:no-export
#[allow(non_camel_case_types)]
type objc_AssociationPolicy = usize;

/// Attaches `value` to `owner` under the address `key`, until the owner dies. Nil removes the key.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn objc_setAssociatedObject(
    owner: id,
    key: *const c_void,
    value: id,
    policy: objc_AssociationPolicy,
) {
    associations::set(owner, key.addr(), value, Policy(policy), accessors::copy);
}

/// The value attached under `key`, or nil. With an atomic policy it is retained and autoreleased.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn objc_getAssociatedObject(owner: id, key: *const c_void) -> id {
    associations::get(owner, key.addr())
}

/// Removes every association of `owner`.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn objc_removeAssociatedObjects(owner: id) {
    associations::remove_all(owner);
}
