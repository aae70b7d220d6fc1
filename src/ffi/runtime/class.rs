//! What a class is, and what it descends from.

use crate::class::hierarchy;
use crate::dispatch::initialize;
use crate::ffi::types::*;
use crate::object::ClassFlags;
use std::ffi::{c_char, c_int};
use std::sync::atomic::Ordering::Relaxed;

/// The object's class, or a class's metaclass. Nil for nil.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn object_getClass(object: id) -> Class {
    #[inline(never)]
    extern "C" fn of_any(object: id) -> Class {
        let class = match object.object() {
            Some(object) => object.isa().load().class_if_set(),
            None => object.class(),
        };
        class.map(|class| class.visible())
    }
    // Foundations call this more than any other export, so the usual case takes no jump.
    match object.object().and_then(|object| object.isa().load().class_if_set()) {
        Some(class) if !class.has(ClassFlags::HIDDEN) => Some(class),
        _ => {
            std::hint::cold_path();
            of_any(object)
        }
    }
}

/// Whether the object is a class or a metaclass.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn object_isClass(object: id) -> BOOL {
    object.object().and_then(|object| object.as_class()).is_some().into()
}

/// The class's name, or "nil".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn class_getName(cls: Class) -> *const c_char {
    cls.map_or(c"nil".as_ptr(), |class| class.name_pointer())
}

/// The superclass. Nil for a root class and for Nil.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn class_getSuperclass(cls: Class) -> Class {
    cls?.superclass()
}

/// Whether it is a metaclass. NO for Nil.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn class_isMetaClass(cls: Class) -> BOOL {
    cls.is_some_and(|class| class.has(ClassFlags::META)).into()
}

/// The size of an instance, which is a multiple of 8. It is 0 for Nil.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn class_getInstanceSize(cls: Class) -> usize {
    cls.map_or(0, |class| hierarchy::linked(class).instance_size())
}

/// The number that class_setVersion() stored, or 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn class_getVersion(cls: Class) -> c_int {
    // Relaxed: the number publishes nothing.
    cls.map_or(0, |class| class.layout().version.load(Relaxed) as c_int)
}

/// Stores a number with the class, for archivers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn class_setVersion(cls: Class, version: c_int) {
    if let Some(class) = cls {
        // Relaxed: the number publishes nothing.
        class.layout().version.store(version as isize, Relaxed);
    }
}

/// Gives a class another superclass, and returns the old one. No ivar moves, so the two should
/// have the same ivars. A Nil argument changes nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn class_setSuperclass(cls: Class, superclass: Class) -> Class {
    let (class, superclass) = (cls?, superclass?);
    if initialize::has_begun(class) {
        initialize::ensure(superclass);
    }
    hierarchy::set_superclass(class, superclass)
}
