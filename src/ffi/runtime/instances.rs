use crate::ffi::types::{BOOL, Class, id};
use crate::memory::{instance, set_class, teardown};
use crate::object::{self, abi, tagged};
use std::ffi::{c_uint, c_void};
use std::ptr::NonNull;

/// A zeroed instance with a count of 1 and `extra` bytes after its ivars. Nil if there is no memory
/// or a constructor fails, and after a report if the size overflows.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn class_createInstance(cls: Class, extra: usize) -> id {
    cls.and_then(|class| instance::create(class, extra)).into()
}

/// Fills `results` with up to `count` instances, which have raw isas, and returns how many it made.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn class_createInstances(
    cls: Class,
    extra: usize,
    results: *mut id,
    count: c_uint,
) -> c_uint {
    let Some(class) = cls.filter(|_| !results.is_null()) else { return 0 };
    let made = (0..count as usize).map_while(|index| {
        let object = instance::create_with_raw_isa(class, extra)?;
        // SAFETY: the caller has room for `count` results.
        unsafe { results.add(index).write(object.id()) };
        Some(object)
    });
    made.count() as c_uint
}

/// Makes an instance in `bytes`, which must be zeroed, and sized and aligned for the class.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn objc_constructInstance(cls: Class, bytes: *mut c_void) -> id {
    let place = cls.zip(NonNull::new(bytes));
    // SAFETY: the caller's promise about the memory.
    place.and_then(|(class, memory)| unsafe { instance::construct(class, memory.cast()) }).into()
}

/// Runs the object's destructors, releases its associations and clears its weak variables, but
/// frees nothing. Returns the memory.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn objc_destructInstance(value: id) -> *mut c_void {
    if let Some(object) = value.object() {
        // SAFETY: the caller is done with the object.
        unsafe { teardown::destruct(object) }
    }
    std::ptr::with_exposed_provenance_mut(value.bits())
}

/// objc_destructInstance(), and then frees the object. It sends no `dealloc`, and returns nil.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn object_dispose(value: id) -> id {
    if let Some(object) = value.object() {
        // SAFETY: the caller is done with the object.
        unsafe { teardown::dispose(object) }
    }
    id::NIL
}

/// The extra bytes of an instance or class. NULL for nil and for a tagged pointer.
#[unsafe(no_mangle)]
pub extern "C" fn object_getIndexedIvars(value: id) -> *mut c_void {
    value.object().map_or(std::ptr::null_mut(), |object| instance::extra_bytes(object).cast())
}

/// Changes an object's class, keeping its count, weak references and associations. Returns the old
/// class. With nil, a tagged pointer or Nil nothing changes.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn object_setClass(value: id, cls: Class) -> Class {
    let old = match (value.object(), cls) {
        (Some(object), _) if abi::is_gcc() => {
            set_class::store_any_word(object, cls.map_or(0, object::Class::address))
        }
        (Some(object), Some(class)) => set_class::set_class(object, class),
        _ => return value.class(),
    };
    let old = NonNull::new(std::ptr::with_exposed_provenance_mut(old));
    // SAFETY: it is only handed back to the caller, who knows whether the old word was a class.
    old.map(|layout| unsafe { object::Class::from_layout(layout) })
}

/// Makes `cls` the class of the pointers whose low three bits are `tag`, from 1 to 7. NO if the tag
/// is invalid or taken.
#[unsafe(no_mangle)]
pub extern "C" fn objc_registerSmallObjectClass_np(cls: Class, tag: usize) -> BOOL {
    cls.is_some_and(|class| tagged::register_small_object(tag, class)).into()
}
