//! GNUstep's lookups.

use super::out;
use super::types::*;
use crate::class::lookup::{current_version, find};
use crate::dispatch::{send, slots};
use std::ptr::null_mut;

fn as_slot(method: Method) -> *mut objc_slot2 {
    method.map_or(null_mut(), |method| std::ptr::with_exposed_provenance_mut(method.address()))
}

/// The class's method for a selector, or NULL. It runs no resolver and no +initialize. The result
/// is also a Method. `version`, unless NULL, gets the objc_method_cache_version that it holds for.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn objc_get_slot2(
    cls: Class,
    selector: SEL,
    version: *mut u64,
) -> *mut objc_slot2 {
    // SAFETY: the program passes null or a variable.
    unsafe { out::store(version, current_version()) };
    as_slot(cls.zip(selector).and_then(|(class, selector)| find(class, selector)))
}

/// Like objc_get_slot2(). The result is good until this thread's next lookup.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn objc_get_slot(cls: Class, selector: SEL) -> *mut objc_slot {
    let (Some(class), Some(selector)) = (cls, selector) else { return null_mut() };
    find(class, selector)
        .map_or(null_mut(), |method| slots::legacy(selector, method.selector(), method.imp()))
}

/// The code that a message would run. If the message goes to another object, that is stored in
/// `*receiver`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn objc_msg_lookup2(receiver: *mut id, selector: SEL) -> IMP {
    // SAFETY: the program passes a variable.
    Some(send::route_in_place(unsafe { &mut *receiver }, selector?))
}

/// Like objc_msg_lookup2(), with the code in a slot that must not be written to. `sender` is unused.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn objc_msg_lookup_sender(
    receiver: *mut id,
    selector: SEL,
    _sender: id,
) -> *mut objc_slot {
    let Some(selector) = selector else { return null_mut() };
    // SAFETY: the program passes a variable.
    slots::lasting(selector, send::route_in_place(unsafe { &mut *receiver }, selector))
}

/// Like objc_msg_lookup2(). `version`, unless NULL, gets the objc_method_cache_version that the
/// result holds for, or 0 if it is good only until this thread's next lookup.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn objc_slot_lookup_version(
    receiver: *mut id,
    selector: SEL,
    version: *mut u64,
) -> *mut objc_slot2 {
    let Some(selector) = selector else { return null_mut() };
    // SAFETY: the program passes a variable, and null or another.
    unsafe {
        let (method, holds_for) = send::with_version(&mut *receiver, selector);
        out::store(version, holds_for);
        as_slot(method)
    }
}
