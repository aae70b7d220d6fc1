use crate::class::selectors::known;
use crate::dispatch::send::{send, send_with};
use crate::ffi::types::{BOOL, Class, SEL, id};
use crate::memory::allocation;

/// clang makes these calls for any expression of type `Class`, which may really be any object.
#[inline(always)]
fn receiver(cls: Class) -> id {
    // SAFETY: the program passes nil, a tagged pointer or an object.
    unsafe { id::from_bits(cls.map_or(0, |class| class.address())) }
}

/// `[cls alloc]`, with no message unless the class overrides allocation.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn objc_alloc(cls: Class) -> id {
    allocation::alloc(receiver(cls))
}

/// `[cls allocWithZone:NULL]`, with no message unless the class overrides allocation.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn objc_allocWithZone(cls: Class) -> id {
    allocation::alloc_with_zone(receiver(cls))
}

/// `[[cls alloc] init]`. An -init that has +_TrivialAllocInit beside it is not sent.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn objc_alloc_init(cls: Class) -> id {
    allocation::alloc_init(receiver(cls))
}

/// `[cls new]`.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn objc_opt_new(cls: Class) -> id {
    // SAFETY: `+new` takes nothing and returns an object.
    unsafe { send(receiver(cls), known::NEW) }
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
