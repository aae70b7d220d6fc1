//! Making protocols at run time.

use super::property::definition;
use super::protocol::kind;
use crate::class::protocol::{Protocol as Handle, Refusal};
use crate::ffi::text;
use crate::ffi::types::*;
use crate::startup;
use crate::sys::report::report;
use std::ffi::{c_char, c_uint};
use std::ptr::null_mut;

/// Makes a change, unless one of its arguments turns out to be null, and reports a refusal.
fn attempt(call: &str, change: impl FnOnce() -> Option<Result<(), Refusal>>) {
    if let Some(Err(refusal)) = change() {
        report!("{call}: {refusal}");
    }
}

/// Makes a protocol. Add to it, then call objc_registerProtocol(). NULL if the name is taken.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn objc_allocateProtocol(name: *const c_char) -> *mut Protocol {
    startup::start();
    // SAFETY: the program passes null or a string.
    unsafe { text(name) }.and_then(Handle::allocate).map_or(null_mut(), Handle::as_ptr)
}

/// Finishes a protocol from objc_allocateProtocol(), and lets it be found by name. Later changes
/// are reported and ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn objc_registerProtocol(protocol: *mut Protocol) {
    // SAFETY: the program passes null or a protocol.
    attempt("objc_registerProtocol", || Some(unsafe { Handle::from_ptr(protocol) }?.register()));
}

/// Adds a method to a protocol under construction. `types` is copied.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn protocol_addMethodDescription(
    protocol: *mut Protocol,
    name: SEL,
    types: *const c_char,
    is_required: BOOL,
    is_instance: BOOL,
) {
    attempt("protocol_addMethodDescription", || {
        // SAFETY: the program passes null or a protocol, and null or a string.
        let (protocol, types) = unsafe { (Handle::from_ptr(protocol)?, text(types)) };
        Some(protocol.add_method(name?, types, kind(is_required, is_instance)))
    });
}

/// Makes a protocol under construction adopt another, which must be registered.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn protocol_addProtocol(protocol: *mut Protocol, addition: *mut Protocol) {
    attempt("protocol_addProtocol", || {
        // SAFETY: each is null or a protocol.
        unsafe { Some(Handle::from_ptr(protocol)?.adopt(Handle::from_ptr(addition)?)) }
    });
}

/// Adds a property to a protocol under construction, as class_addProperty() does to a class.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn protocol_addProperty(
    protocol: *mut Protocol,
    name: *const c_char,
    attributes: *const objc_property_attribute_t,
    count: c_uint,
    is_required: BOOL,
    is_instance: BOOL,
) {
    const CALL: &str = "protocol_addProperty";
    attempt(CALL, || {
        // SAFETY: each pointer is null or valid, and there are `count` attributes.
        let (protocol, property) =
            unsafe { (Handle::from_ptr(protocol)?, definition(CALL, name, attributes, count)?) };
        Some(protocol.add_property(property, kind(is_required, is_instance)))
    });
}
