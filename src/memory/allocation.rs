//! `+alloc` and its short cuts, and what happens when it fails.

use super::instance;
use crate::class::selectors::known;
use crate::dispatch::send::{send, send_with};
use crate::dispatch::{initialize, responds_to};
use crate::object::{Class, ClassFlags, Id};
use crate::sys::report::fatal;
use std::ffi::c_void;
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::{Acquire, Release};

pub type FailureHandler = unsafe extern "C-unwind" fn(Option<Class>) -> Id;

static FAILURE_HANDLER: AtomicPtr<c_void> = AtomicPtr::new(std::ptr::null_mut());

pub fn set_failure_handler(handler: Option<FailureHandler>) {
    // Release: pairs with `failed`, and publishes whatever the handler reads.
    FAILURE_HANDLER
        .store(handler.map_or(std::ptr::null_mut(), |code| code as *mut c_void), Release);
}

#[cold]
#[inline(never)]
fn failed(class: Class) -> Id {
    // Acquire: pairs with `set_failure_handler`.
    let handler = FAILURE_HANDLER.load(Acquire);
    if handler.is_null() {
        fatal!(
            "cannot allocate an instance of {class}: memory is exhausted, or a constructor gave \
             nil. _objc_setBadAllocHandler can take over here"
        );
    }
    // SAFETY: only a `FailureHandler` is ever stored.
    unsafe { std::mem::transmute::<*mut c_void, FailureHandler>(handler)(Some(class)) }
}

/// What a root class's `+allocWithZone:` does.
#[inline(always)]
pub fn allocate(class: Class) -> Id {
    instance::create(class, 0).map_or_else(|| failed(class), |object| object.id())
}

/// Whether the class has allocation methods of its own. Runs `+initialize`, as a message would.
#[inline(always)]
fn is_custom(class: Class) -> bool {
    #[inline(never)]
    fn after_initialize(class: Class) -> bool {
        if class.metaclass().has(ClassFlags::AWAITS_INITIALIZE) {
            initialize::ensure(class);
        }
        class.metaclass().has(ClassFlags::CUSTOM_ALLOC)
    }
    // A class that is not loaded yet is left to the message, which loads it or says why not.
    !class.has(ClassFlags::REGISTERED)
        || class.metaclass().has(ClassFlags::CUSTOM_ALLOC | ClassFlags::AWAITS_INITIALIZE)
            && after_initialize(class)
}

/// `[class alloc]`.
#[inline(always)]
pub fn alloc(class: Class) -> Id {
    if !is_custom(class) {
        return allocate(class);
    }
    // SAFETY: `+alloc` takes nothing and returns an object.
    unsafe { send(class.as_object().id(), known::ALLOC) }
}

/// `[[class alloc] init]`.
#[inline(always)]
pub fn alloc_init(class: Class) -> Id {
    const NEEDS_MESSAGE: ClassFlags =
        ClassFlags::CUSTOM_INIT.union(ClassFlags::AWAITS_INITIALIZE).union(ClassFlags::META);
    let value = alloc(class);
    if value.object().is_some_and(|object| !object.class().has(NEEDS_MESSAGE)) {
        return value;
    }
    // SAFETY: `-init` takes nothing and returns an object.
    unsafe { send(value, known::INIT) }
}

/// `[class allocWithZone:NULL]`.
#[inline(always)]
pub fn alloc_with_zone(class: Class) -> Id {
    if !is_custom(class) {
        return allocate(class);
    }
    // SAFETY: `+allocWithZone:` takes a pointer and returns an object.
    unsafe { send_with(class.as_object().id(), known::ALLOC_WITH_ZONE, std::ptr::null::<c_void>()) }
}

/// What a root class's `+alloc` does. Such a class need not have `+allocWithZone:`.
#[inline(always)]
pub fn root_alloc(class: Class) -> Id {
    #[inline(never)]
    fn customised(class: Class) -> Id {
        let lacks_method = class.has(ClassFlags::REGISTERED)
            && !responds_to(class.metaclass(), known::ALLOC_WITH_ZONE);
        if lacks_method { allocate(class) } else { alloc_with_zone(class) }
    }
    if is_custom(class) { customised(class) } else { allocate(class) }
}
