//! Reading and writing an object's ivars, and copying it.
//!
//! Apple's calls by name pass an ivar's value, and libobjc2's pass its address. Binaries built for
//! libobjc2 bind to the plain symbols, and `runtime.h` sends new code to the `arcrt_` ones. On GCC's
//! ABI the plain symbols pass the value, whatever its type.

use crate::class::ivars::{self, Ownership};
use crate::ffi::out;
use crate::ffi::types::*;
use crate::language::ivar_access::{self, Field};
use crate::object::{Name, abi};
use std::ffi::{c_char, c_void};
use std::ptr::null_mut;

/// # Safety
/// `name` must be null or a string.
unsafe fn field_named(object: id, name: *const c_char) -> Option<Field> {
    // SAFETY: the caller's promise.
    Field::new(object, ivars::find(object.object()?.class(), unsafe { Name::from_ptr(name) }?)?)
}

/// # Safety
/// As for `object_setInstanceVariable`.
unsafe fn set_named(
    object: id,
    name: *const c_char,
    value: *mut c_void,
    default: Ownership,
) -> Ivar {
    // SAFETY: the caller's promises.
    unsafe {
        let field = field_named(object, name)?;
        if field.holds_pointer() {
            field.set(id::from_bits(value.expose_provenance()), default);
        } else {
            field.set_from(value.cast());
        }
        Some(field.ivar())
    }
}

/// The ivar's value, with no retain unless it is weak: that is retained and autoreleased. Nil for
/// nil and for a tagged pointer.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn object_getIvar(object: id, ivar: Ivar) -> id {
    let word = ivar.and_then(|ivar| Field::new(object, ivar)).map_or(0, Field::get);
    // SAFETY: it only goes back to the program, which knows the ivar's type.
    unsafe { id::from_bits(word) }
}

/// Stores as compiled code would into a strong or weak ivar, and with no retain into any other.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn object_setIvar(object: id, ivar: Ivar, value: id) {
    if let Some(field) = ivar.and_then(|ivar| Field::new(object, ivar)) {
        field.set(value, Ownership::Unretained);
    }
}

/// Like object_setIvar(), but an ivar of unknown ownership is taken as strong.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn object_setIvarWithStrongDefault(object: id, ivar: Ivar, value: id) {
    if let Some(field) = ivar.and_then(|ivar| Field::new(object, ivar)) {
        field.set(value, Ownership::Strong);
    }
}

/// Finds an ivar by name, and returns it or NULL. `*value` gets the value of an object or pointer
/// ivar, and the address of any other.
/// cbindgen:postfix=OBJC_SYMBOL(arcrt_get_instance_variable)
#[unsafe(no_mangle)]
pub unsafe extern "C" fn object_getInstanceVariable(
    object: id,
    name: *const c_char,
    value: *mut *mut c_void,
) -> Ivar {
    // SAFETY: each pointer is null or valid.
    unsafe {
        let field = field_named(object, name);
        let content = |field: Field| match abi::is_gcc() {
            true => std::ptr::with_exposed_provenance_mut(field.get()),
            false => field.address().cast(),
        };
        out::store(value, field.map_or(null_mut(), content));
        field.map(Field::ivar)
    }
}

/// Sets an ivar by name, as object_setIvar() does, and returns it or NULL. `value` is the value for
/// an object or pointer ivar, and points to the value for any other.
/// cbindgen:postfix=OBJC_SYMBOL(arcrt_set_instance_variable)
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn object_setInstanceVariable(
    object: id,
    name: *const c_char,
    value: *mut c_void,
) -> Ivar {
    // SAFETY: each pointer is null or valid.
    unsafe {
        let field = field_named(object, name)?;
        match abi::is_gcc() {
            true => field.set(id::from_bits(value.expose_provenance()), Ownership::Unretained),
            false => field.set_from(value.cast()),
        }
        Some(field.ivar())
    }
}

/// Like object_setInstanceVariable(), but an ivar of unknown ownership is taken as strong.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn object_setInstanceVariableWithStrongDefault(
    object: id,
    name: *const c_char,
    value: *mut c_void,
) -> Ivar {
    // SAFETY: each pointer is null or valid.
    unsafe { set_named(object, name, value, Ownership::Strong) }
}

/// The symbol behind object_getInstanceVariable(). In a binary that was built against libobjc2's
/// headers, that call gives the address of every ivar instead.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn arcrt_get_instance_variable(
    object: id,
    name: *const c_char,
    value: *mut *mut c_void,
) -> Ivar {
    let content = |field: Field| {
        if field.holds_pointer() {
            std::ptr::with_exposed_provenance_mut(field.get())
        } else {
            field.address().cast()
        }
    };
    // SAFETY: each pointer is null or valid.
    unsafe {
        let field = field_named(object, name);
        out::store(value, field.map_or(null_mut(), content));
        field.map(Field::ivar)
    }
}

/// The symbol behind object_setInstanceVariable(). In a binary that was built against libobjc2's
/// headers, that call takes the address of every value instead.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn arcrt_set_instance_variable(
    object: id,
    name: *const c_char,
    value: *mut c_void,
) -> Ivar {
    // SAFETY: each pointer is null or valid.
    unsafe { set_named(object, name, value, Ownership::Unretained) }
}

/// A copy of the object and of its `extra` extra bytes, with a count of 1. It retains its strong
/// ivars and registers its weak ones, runs no constructors, and has no associations. Nil and tagged
/// pointers are returned as they are.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn object_copy(object: id, extra: usize) -> id {
    // SAFETY: the program passes the object's extra size, or as for libobjc2 its whole size.
    object.object().map_or(object, |original| unsafe { ivar_access::copy(original, extra) }.into())
}
