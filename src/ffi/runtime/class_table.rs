//! Finding, making and destroying classes.

use crate::class::{pairs, redefinition, registry};
use crate::dispatch::initialize;
use crate::ffi::types::*;
use crate::ffi::{out, text};
use crate::language::loader::{self, by_name};
use crate::memory::teardown;
use crate::object::{Name, abi};
use crate::sys::report::fatal;
use crate::{gcc, startup};
use std::ffi::{c_char, c_int, c_uint};

/// # Safety
/// `name` must be null or a string.
#[inline(always)]
unsafe fn class_named(name: *const c_char) -> Class {
    startup::start();
    // SAFETY: the caller's promise.
    by_name::find(unsafe { Name::from_ptr(name) }?)
}

/// The class with this name, or Nil. It tries no alias, and only the hook of objc_setHook_getClass().
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn objc_lookUpClass(name: *const c_char) -> Class {
    startup::start();
    // SAFETY: the program passes null or a string.
    by_name::look_up(unsafe { Name::from_ptr(name) }?)
}

/// Has `hook` asked for each class that is looked up by name and is not registered. It answers YES
/// after storing the class, and should otherwise pass the question to the hook before it. That one
/// is never NULL, and is stored in `*previous` before `hook` can be called.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn objc_setHook_getClass(
    hook: objc_hook_getClass,
    previous: *mut objc_hook_getClass,
) {
    if let Some(hook) = hook {
        // SAFETY: the program passes null or a variable.
        by_name::GET_CLASS.chain(hook, |old| unsafe { out::store(previous, old) });
    }
}

/// The class with this name or alias. If there is none, it asks the hook of
/// objc_setHook_getClass(), and then _objc_lookup_class.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn objc_getClass(name: *const c_char) -> Class {
    // SAFETY: the program passes null or a string.
    unsafe { class_named(name) }
}

/// The metaclass of the class that objc_getClass() finds, or Nil.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn objc_getMetaClass(name: *const c_char) -> Class {
    // SAFETY: the program passes null or a string.
    unsafe { class_named(name) }.map(|class| class.metaclass())
}

/// Like objc_getClass(), but a missing class is fatal.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn objc_getRequiredClass(name: *const c_char) -> Class {
    // SAFETY: the program passes null or a string.
    let name = unsafe { text(name) }?;
    startup::start();
    by_name::find(name.into()).or_else(|| fatal!("the required class {name:?} was not found"))
}

/// Stores up to `count` of the registered classes in `buffer`, which may be NULL. Returns how many
/// it stored, or how many there are if it was given no room.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn objc_getClassList(buffer: *mut Class, count: c_int) -> c_int {
    startup::start();
    if buffer.is_null() || count <= 0 {
        return registry::count() as c_int;
    }
    let all = registry::all();
    // SAFETY: the program passes room for `count` classes.
    unsafe { out::fill(buffer, count as usize, all.iter().copied().map(Some)) };
    count.min(all.len() as c_int)
}

/// The registered classes, ending with Nil, for the caller to free(). `count` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn objc_copyClassList(count: *mut c_uint) -> *mut Class {
    startup::start();
    // SAFETY: the program passes null or a variable.
    unsafe { out::list(&registry::all(), count) }.cast()
}

/// Makes objc_getClass() find the class by another name too. NO if another class has that name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn class_registerAlias_np(cls: Class, alias: *const c_char) -> BOOL {
    // SAFETY: the program passes null or a string.
    let definition = unsafe { text(alias) }.zip(cls);
    definition.is_some_and(|(alias, class)| registry::add_alias(alias, class)).into()
}

/// The class that an alias stands for, or Nil.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn alias_getClass(alias: *const c_char) -> Class {
    // SAFETY: the program passes null or a string.
    registry::look_up_alias(unsafe { text(alias) }?)
}

/// Makes a class and its metaclass, each followed by `extra_bytes` of zeroes. A Nil superclass
/// makes a root class. Add ivars and methods, then call objc_registerClassPair(). Returns Nil if
/// the name is taken.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn objc_allocateClassPair(
    superclass: Class,
    name: *const c_char,
    extra_bytes: usize,
) -> Class {
    startup::start();
    // SAFETY: the program passes null or a string.
    pairs::allocate(superclass, unsafe { text(name) }?, extra_bytes)
}

/// Finishes a class from objc_allocateClassPair(), and lets it be found by name.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn objc_registerClassPair(cls: Class) {
    match cls {
        Some(class) if abi::is_gcc() => gcc::loader::register_pair(class),
        Some(class) => loader::register_pair(class),
        None => {}
    }
}

/// Frees a class from objc_allocateClassPair(), which must have no instances. Any other class, and
/// one with subclasses, is reported and kept.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn objc_disposeClassPair(cls: Class) {
    // GCC's runtime does nothing once the class is registered.
    let cls = cls.filter(|&class| !abi::is_gcc() || pairs::is_under_construction(class));
    if let Some(class) = cls.filter(|&class| pairs::may_dispose(class)) {
        teardown::detach_class(class);
        teardown::detach_class(class.metaclass());
        initialize::forget(class);
        // SAFETY: the program is done with the class.
        unsafe { pairs::dispose(class) };
    }
}

/// Makes and registers a class with the same superclass, ivars, methods, properties and protocols
/// as `original`. Returns Nil if the name is taken.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn objc_duplicateClass(
    original: Class,
    name: *const c_char,
    extra_bytes: usize,
) -> Class {
    // SAFETY: the program passes null or a string.
    let copy = redefinition::duplicate(original?, unsafe { text(name) }?, extra_bytes)?;
    loader::register_pair(copy);
    Some(copy)
}
