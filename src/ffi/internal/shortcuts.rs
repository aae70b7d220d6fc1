use crate::class::selectors::known;
use crate::dispatch::send::{send, send_with};
use crate::ffi::types::{BOOL, Class, SEL, id};
use crate::memory::allocation;

/// `[cls alloc]`, with no message unless the class overrides allocation.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn objc_alloc(cls: Class) -> id {
    cls.map_or(id::NIL, allocation::alloc)
}

/// `[cls allocWithZone:NULL]`, with no message unless the class overrides allocation.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn objc_allocWithZone(cls: Class) -> id {
    cls.map_or(id::NIL, allocation::alloc_with_zone)
}

/// `[[cls alloc] init]`. An -init that has +_TrivialAllocInit beside it is not sent.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn objc_alloc_init(cls: Class) -> id {
    cls.map_or(id::NIL, allocation::alloc_init)
}

/// `[cls new]`.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn objc_opt_new(cls: Class) -> id {
    // SAFETY: `+new` takes nothing and returns an object.
    unsafe { send(cls.map(|class| class.as_object()).into(), known::NEW) }
}

/// `[value self]`.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn objc_opt_self(value: id) -> id {
    // SAFETY: `-self` takes nothing and returns an object.
    unsafe { send(value, known::SELF) }
}

/// `[value class]`.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn objc_opt_class(value: id) -> Class {
    // SAFETY: `-class` takes nothing and returns a class.
    unsafe { send(value, known::CLASS) }
}

/// `[value isKindOfClass:cls]`.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn objc_opt_isKindOfClass(value: id, cls: Class) -> BOOL {
    // SAFETY: the method takes a class and returns a `BOOL`.
    unsafe { send_with(value, known::IS_KIND_OF_CLASS, cls) }
}

/// `[value respondsToSelector:selector]`.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn objc_opt_respondsToSelector(value: id, selector: SEL) -> BOOL {
    // SAFETY: the method takes a selector and returns a `BOOL`.
    unsafe { send_with(value, known::RESPONDS_TO_SELECTOR, selector) }
}
