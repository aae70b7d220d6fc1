//! `+alloc` and its short cuts, and what happens when it fails.

use super::instance;
use crate::class::selectors::known;
use crate::dispatch::send::{send, send_with};
use crate::dispatch::{initialize, optional::Answer};
use crate::object::{Class, ClassFlags, Id, Object};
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

/// The receiver as a class, if it has no allocation methods of its own. Runs `+initialize`, as a
/// message would. Any object may stand where clang expects a class, so only its isa is read at first.
#[inline(always)]
fn plain_class(receiver: Id) -> Option<Class> {
    const PLAIN: ClassFlags = ClassFlags::META.union(ClassFlags::REGISTERED);
    const DECIDING: ClassFlags =
        PLAIN.union(ClassFlags::CUSTOM_ALLOC).union(ClassFlags::AWAITS_INITIALIZE);
    #[inline(never)]
    fn after_initialize(object: Object) -> Option<Class> {
        // A class that is not loaded yet is left to the message, which loads it or says why not.
        let class = object.as_class().filter(|class| class.has(ClassFlags::REGISTERED))?;
        initialize::ensure(class);
        Some(class).filter(|class| !class.metaclass().has(ClassFlags::CUSTOM_ALLOC))
    }
    let object = receiver.object()?;
    let flags = object.class().flags();
    if flags & DECIDING == PLAIN {
        // SAFETY: only classes are instances of a metaclass.
        return Some(unsafe { Class::from_layout(object.memory().cast()) });
    }
    flags.contains(ClassFlags::AWAITS_INITIALIZE).then(|| after_initialize(object))?
}

/// `[receiver alloc]`.
#[inline(always)]
pub fn alloc(receiver: Id) -> Id {
    match plain_class(receiver) {
        Some(class) => allocate(class),
        // SAFETY: `+alloc` takes nothing and returns an object.
        None => unsafe { send(receiver, known::ALLOC) },
    }
}

/// `[[receiver alloc] init]`.
#[inline(always)]
pub fn alloc_init(receiver: Id) -> Id {
    const NEEDS_MESSAGE: ClassFlags =
        ClassFlags::CUSTOM_INIT.union(ClassFlags::AWAITS_INITIALIZE).union(ClassFlags::META);
    let value = alloc(receiver);
    if value.object().is_some_and(|object| !object.class().has(NEEDS_MESSAGE)) {
        return value;
    }
    // SAFETY: `-init` takes nothing and returns an object.
    unsafe { send(value, known::INIT) }
}

/// `[receiver allocWithZone:NULL]`.
#[inline(always)]
pub fn alloc_with_zone(receiver: Id) -> Id {
    match plain_class(receiver) {
        Some(class) => allocate(class),
        // SAFETY: `+allocWithZone:` takes a pointer and returns an object.
        None => unsafe { send_with(receiver, known::ALLOC_WITH_ZONE, std::ptr::null::<c_void>()) },
    }
}

/// What a root class's `+alloc` does. Such a class need not have `+allocWithZone:`.
#[inline(always)]
pub fn root_alloc(class: Class) -> Id {
    #[inline(never)]
    fn customised(class: Class) -> Id {
        let receiver = class.as_object().id();
        if !class.has(ClassFlags::REGISTERED) {
            return alloc_with_zone(receiver);
        }
        match Answer::of(class.metaclass(), receiver, known::ALLOC_WITH_ZONE) {
            // SAFETY: `+allocWithZone:` takes a pointer and returns an object.
            Some(answer) => unsafe { answer.get_with(std::ptr::null::<c_void>()) },
            None => allocate(class),
        }
    }
    plain_class(class.as_object().id()).map_or_else(|| customised(class), allocate)
}
