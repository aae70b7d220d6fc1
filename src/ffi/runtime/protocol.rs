//! Finding and examining protocols, and the classes that adopt them.

use crate::class::protocol::{Description, Kind, Protocol as Handle, adoption, registry};
use crate::ffi::types::*;
use crate::ffi::{out, text};
use crate::object::{Name, abi};
use crate::startup;
use std::ffi::{CStr, c_char, c_uint};
use std::ptr::{null, null_mut};

pub(super) fn kind(is_required: BOOL, is_instance: BOOL) -> Kind {
    Kind { is_required: is_required != 0, is_instance: is_instance != 0 }
}

fn described(method: Description) -> objc_method_description {
    let types = method.selector.types().map_or(null(), CStr::as_ptr);
    objc_method_description { name: Some(method.selector), types }
}

/// The registered protocol with this name, or NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn objc_getProtocol(name: *const c_char) -> *mut Protocol {
    startup::start();
    // SAFETY: the program passes null or a string.
    unsafe { text(name) }.and_then(registry::look_up).map_or(null_mut(), |found| found.as_ptr())
}

/// The registered protocols, ending with NULL, for the caller to free(). `count` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn objc_copyProtocolList(count: *mut c_uint) -> *mut *mut Protocol {
    startup::start();
    // SAFETY: the program passes null or a variable.
    unsafe { out::list(&registry::all(), count) }.cast()
}

/// The protocol's name, or "nil".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn protocol_getName(protocol: *mut Protocol) -> *const c_char {
    // SAFETY: the program passes null or a protocol.
    unsafe { Handle::from_ptr(protocol) }.map_or(c"nil", |protocol| protocol.name()).as_ptr()
}

/// Whether both are protocols, and have the same name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn protocol_isEqual(protocol: *mut Protocol, other: *mut Protocol) -> BOOL {
    // SAFETY: each is null or a protocol.
    match unsafe { (Handle::from_ptr(protocol), Handle::from_ptr(other)) } {
        (Some(protocol), Some(other)) => protocol.is_equal(other).into(),
        (None, None) => abi::is_gcc().into(),
        _ => false.into(),
    }
}

/// Whether the protocol is `other`, or adopts it directly or through others.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn protocol_conformsToProtocol(
    protocol: *mut Protocol,
    other: *mut Protocol,
) -> BOOL {
    // SAFETY: each is null or a protocol.
    let pair = unsafe { Handle::from_ptr(protocol).zip(Handle::from_ptr(other)) };
    pair.is_some_and(|(protocol, other)| protocol.conforms_to(other)).into()
}

/// The protocols that it adopts directly, ending with NULL, for the caller to free().
#[unsafe(no_mangle)]
pub unsafe extern "C" fn protocol_copyProtocolList(
    protocol: *mut Protocol,
    count: *mut c_uint,
) -> *mut *mut Protocol {
    // SAFETY: the program passes null or a protocol, and null or a variable.
    unsafe {
        let adopted =
            Handle::from_ptr(protocol).into_iter().flat_map(|protocol| protocol.adopted());
        registry::with_canonical(adopted, |protocols| out::list(protocols, count)).cast()
    }
}

/// A method of the protocol or of one that it adopts. Both fields are NULL if there is none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn protocol_getMethodDescription(
    protocol: *mut Protocol,
    selector: SEL,
    is_required: BOOL,
    is_instance: BOOL,
) -> objc_method_description {
    // SAFETY: the program passes null or a protocol.
    let protocol = unsafe { Handle::from_ptr(protocol) };
    let find = || protocol?.find_method(selector?, kind(is_required, is_instance));
    find().map_or(objc_method_description { name: None, types: null() }, described)
}

/// The signature that protocol_getMethodDescription() finds, with class names and block signatures.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn _protocol_getMethodTypeEncoding(
    protocol: *mut Protocol,
    selector: SEL,
    is_required: BOOL,
    is_instance: BOOL,
) -> *const c_char {
    // SAFETY: the program passes null or a protocol.
    let protocol = unsafe { Handle::from_ptr(protocol) };
    let find = || protocol?.find_method(selector?, kind(is_required, is_instance));
    find().map_or(null(), |method| method.extended_types)
}

/// The protocol's own methods of one kind, ending with {NULL, NULL}, for the caller to free().
#[unsafe(no_mangle)]
pub unsafe extern "C" fn protocol_copyMethodDescriptionList(
    protocol: *mut Protocol,
    is_required: BOOL,
    is_instance: BOOL,
    count: *mut c_uint,
) -> *mut objc_method_description {
    let own = |protocol: Handle| protocol.own_methods(kind(is_required, is_instance));
    // SAFETY: the program passes null or a protocol, and null or a variable.
    unsafe {
        let methods = Handle::from_ptr(protocol).into_iter().flat_map(own);
        out::list_of(methods.map(described), count)
    }
}

/// A property of the protocol or of one that it adopts, or NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn protocol_getProperty(
    protocol: *mut Protocol,
    name: *const c_char,
    is_required: BOOL,
    is_instance: BOOL,
) -> objc_property_t {
    // SAFETY: the program passes null or a protocol, and null or a string.
    unsafe {
        Handle::from_ptr(protocol)?
            .find_property(Name::from_ptr(name)?, kind(is_required, is_instance))
    }
}

/// The protocol's own required instance properties, ending with NULL, for the caller to free().
#[unsafe(no_mangle)]
pub unsafe extern "C" fn protocol_copyPropertyList(
    protocol: *mut Protocol,
    count: *mut c_uint,
) -> *mut objc_property_t {
    // SAFETY: the program passes null or a protocol, and null or a variable.
    unsafe { copy_properties(protocol, count, Kind { is_required: true, is_instance: true }) }
}

/// Like protocol_copyPropertyList(), for any kind of property.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn protocol_copyPropertyList2(
    protocol: *mut Protocol,
    count: *mut c_uint,
    is_required: BOOL,
    is_instance: BOOL,
) -> *mut objc_property_t {
    // SAFETY: the program passes null or a protocol, and null or a variable.
    unsafe { copy_properties(protocol, count, kind(is_required, is_instance)) }
}

/// # Safety
/// Each pointer must be null or valid.
unsafe fn copy_properties(
    protocol: *mut Protocol,
    count: *mut c_uint,
    kind: Kind,
) -> *mut objc_property_t {
    // SAFETY: the caller's promise.
    unsafe {
        let own =
            Handle::from_ptr(protocol).into_iter().flat_map(|found| found.own_properties(kind));
        out::list_of(own.map(Some), count)
    }
}

/// Whether the class or a superclass adopts the protocol, directly or through others.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn class_conformsToProtocol(cls: Class, protocol: *mut Protocol) -> BOOL {
    // SAFETY: the program passes null or a protocol.
    let pair = cls.zip(unsafe { Handle::from_ptr(protocol) });
    pair.is_some_and(|(class, protocol)| adoption::conforms(class, protocol)).into()
}

/// Makes the class adopt the protocol. NO if it conforms already.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn class_addProtocol(cls: Class, protocol: *mut Protocol) -> BOOL {
    // SAFETY: the program passes null or a protocol.
    let pair = cls.zip(unsafe { Handle::from_ptr(protocol) });
    pair.is_some_and(|(class, protocol)| adoption::add(class, protocol)).into()
}

/// The protocols that the class itself and its categories adopt, ending with NULL, for the caller
/// to free().
#[unsafe(no_mangle)]
pub unsafe extern "C" fn class_copyProtocolList(
    cls: Class,
    count: *mut c_uint,
) -> *mut *mut Protocol {
    let listed = cls.into_iter().flat_map(adoption::own);
    // SAFETY: the program passes null or a variable.
    registry::with_canonical(listed, |protocols| unsafe { out::list(protocols, count) }).cast()
}
