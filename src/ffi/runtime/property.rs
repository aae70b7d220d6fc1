//! Declared properties and their attributes.

use crate::class::property::attributes::{self, Attribute};
use crate::class::property::{self, Definition};
use crate::class::protocol::properties;
use crate::ffi::types::*;
use crate::ffi::{out, text};
use crate::object::Name;
use crate::sys::report::report;
use std::ffi::{c_char, c_uint};
use std::ptr::{null, null_mut};

/// Copies the description of a property. Absent if it has no name, or after a report.
///
/// # Safety
/// Every string must be null or terminated, and `list` null or an array of `count`.
pub(super) unsafe fn definition(
    call: &str,
    name: *const c_char,
    list: *const objc_property_attribute_t,
    count: c_uint,
) -> Option<Definition> {
    // SAFETY: the caller's promise.
    let name = unsafe { text(name) }?;
    let count = if list.is_null() { 0 } else { count as usize };
    // SAFETY: the caller's promise.
    let attribute = |i| unsafe {
        let objc_property_attribute_t { name, value } = list.add(i).read();
        Some(Attribute { name: text(name)?.to_bytes(), value: text(value)?.to_bytes() })
    };
    let composed = attributes::compose(&(0..count).filter_map(attribute).collect::<Vec<_>>());
    if composed.is_none() {
        report!(
            "{call}: the attributes of property {name:?} cannot be written as a string: a value \
             holds a comma, or a name holds a quote"
        );
    }
    Some(Definition::new(name, composed?))
}

/// The property of this name in the class, a superclass or a protocol that they adopt, or NULL. A
/// metaclass has the class properties.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn class_getProperty(cls: Class, name: *const c_char) -> objc_property_t {
    // SAFETY: the program passes null or a string.
    properties::find(cls?, unsafe { Name::from_ptr(name) }?)
}

/// The properties of the class itself, its categories and the protocols that they adopt, ending with
/// NULL, for the caller to free().
#[unsafe(no_mangle)]
pub unsafe extern "C" fn class_copyPropertyList(
    cls: Class,
    count: *mut c_uint,
) -> *mut objc_property_t {
    // SAFETY: the program passes null or a variable.
    unsafe {
        match cls.filter(|&class| properties::adopts_any(class)) {
            Some(class) => out::list(&properties::list(class), count).cast(),
            None => out::list_of_counted(cls.map(property::own), count).cast(),
        }
    }
}

/// Declares a property, and copies the strings. It adds no accessors. NO if the class has a
/// property of its own with that name. An attribute whose value is NULL is left out: give a flag "".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn class_addProperty(
    cls: Class,
    name: *const c_char,
    attributes: *const objc_property_attribute_t,
    count: c_uint,
) -> BOOL {
    // SAFETY: each pointer is null or valid, and there are `count` attributes.
    let new = cls.zip(unsafe { definition("class_addProperty", name, attributes, count) });
    new.is_some_and(|(class, definition)| property::add(class, definition)).into()
}

/// Changes the attributes of the class's own property, or else adds one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn class_replaceProperty(
    cls: Class,
    name: *const c_char,
    attributes: *const objc_property_attribute_t,
    count: c_uint,
) {
    // SAFETY: each pointer is null or valid, and there are `count` attributes.
    let new = cls.zip(unsafe { definition("class_replaceProperty", name, attributes, count) });
    if let Some((class, definition)) = new {
        property::replace(class, definition);
    }
}

/// The property's name, or NULL for NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn property_getName(property: objc_property_t) -> *const c_char {
    property.map_or(null(), |property| property.name().as_ptr())
}

/// The property's attribute string, such as "T@,C,N,V_name", or NULL for NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn property_getAttributes(property: objc_property_t) -> *const c_char {
    property.map_or(null(), |property| property.attributes().as_ptr())
}

/// One attribute's value, for the caller to free(). It is "" for a flag, and NULL if absent.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn property_copyAttributeValue(
    property: objc_property_t,
    name: *const c_char,
) -> *mut c_char {
    // SAFETY: the program passes null or a string.
    let Some((property, name)) = property.zip(unsafe { text(name) }) else { return null_mut() };
    let is_it = |it: &Attribute| match (it.name, name.to_bytes()) {
        ([letter], [wanted]) => letter == wanted,
        (longer, wanted) => longer == wanted,
    };
    let found = attributes::parse(property.attributes()).find(is_it);
    found.map_or(null_mut(), |attribute| out::string(attribute.value))
}

/// The attributes, ending with {NULL, NULL}. One free() releases the array and its strings.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn property_copyAttributeList(
    property: objc_property_t,
    count: *mut c_uint,
) -> *mut objc_property_attribute_t {
    let text = property.as_ref().map_or(c"", |property| property.attributes());
    // Each attribute but the last takes a name and a comma at least. It needs two terminators, for
    // one of which its comma makes room.
    let most = text.count_bytes() / 2 + 1;
    let table_size = (most + 1) * size_of::<objc_property_attribute_t>();
    let block = out::room_for::<u8>(table_size + text.count_bytes() + most + 1);
    let (table, mut length) = (block.cast::<objc_property_attribute_t>(), 0);
    // SAFETY: the block has room for every entry and one more, and then for every string with its
    // terminator. The program passes null or a variable.
    unsafe {
        let mut next = block.add(table_size);
        let mut copy = |text: &[u8]| {
            let start = next;
            match *text {
                [] => {}
                [byte] => start.write(byte),
                _ => start.copy_from_nonoverlapping(text.as_ptr(), text.len()),
            }
            start.add(text.len()).write(0);
            next = start.add(text.len() + 1);
            start.cast_const().cast()
        };
        for Attribute { name, value } in attributes::parse(text) {
            table
                .add(length)
                .write(objc_property_attribute_t { name: copy(name), value: copy(value) });
            length += 1;
        }
        table.add(length).write_bytes(0, 1);
        out::store(count, length as c_uint);
        if length == 0 {
            libc::free(block.cast());
            return null_mut();
        }
    }
    table
}
