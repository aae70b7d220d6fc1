use crate::ffi::types::{Class, id};
use crate::language::c_class;
use crate::memory::instance;
use crate::startup;
use std::ffi::{CStr, c_char};

/// cbindgen:no-export
#[allow(non_camel_case_types)]
type arcrt_destructor = Option<c_class::Destructor>;

/// Defines a class whose instances are a struct of `size` bytes, at most 1 GiB. The struct's first
/// member must be a pointer-sized word, which belongs to the runtime. The destructor may be NULL.
/// Gives Nil, after a report, if the name is missing or taken or the size is wrong.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn arcrt_class_create(
    name: *const c_char,
    size: usize,
    destructor: arcrt_destructor,
) -> Class {
    startup::start();
    // SAFETY: the caller passes null or a terminated string.
    let name = (!name.is_null()).then(|| unsafe { CStr::from_ptr(name) });
    c_class::create(name, size, destructor)
}

/// A zeroed instance with one reference, to give up with objc_release(). Nil if the class is Nil or
/// there is no memory.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn arcrt_new(cls: Class) -> id {
    cls.and_then(|class| instance::create(class, 0)).into()
}
