//! Retain and release as ARC makes them: the runtime's own count, unless the class overrides it.

use super::{death, root};
use crate::class::selectors::known;
use crate::dispatch::{initialize, send::send};
use crate::object::{ClassFlags, Id, Object};
use crate::sys::lock_rules::before_user_code;
use crate::sys::sanitizer;
use std::sync::atomic::{Ordering::Acquire, fence};

/// Whether `object`'s class does its own counting, as far as is known now.
#[inline(always)]
pub(super) fn is_custom(object: Object) -> bool {
    let isa = object.isa().load();
    let flags = isa.class().flags();
    // Foundations give blocks and constant strings counting methods that only say again what the
    // runtime does for them.
    let is_built_in = !isa.is_packed()
        && flags.intersects(ClassFlags::HEAP_BLOCK | ClassFlags::PERMANENT_INSTANCES);
    flags.contains(ClassFlags::CUSTOM_COUNTING) && !is_built_in
}

/// Whether `+initialize`, which may yet add an override, has to run before `object` is counted.
#[inline(always)]
pub(super) fn awaits_initialize(object: Object) -> bool {
    const EXEMPT: ClassFlags =
        ClassFlags::META.union(ClassFlags::HEAP_BLOCK).union(ClassFlags::PERMANENT_INSTANCES);
    let flags = object.class().flags();
    flags.contains(ClassFlags::AWAITS_INITIALIZE) && !flags.intersects(EXEMPT)
}

/// Whether to send `object` the counting messages. Runs `+initialize` if need be.
#[inline(always)]
pub(super) fn takes_messages(object: Object) -> bool {
    if awaits_initialize(object) {
        initialize::ensure(object.class());
    }
    is_custom(object)
}

#[inline(always)]
pub fn retain(value: Id) -> Id {
    before_user_code();
    match value.object() {
        Some(object) if !root::retain_quickly(object, ClassFlags::SLOW_COUNTING) => {
            retain_slowly(object)
        }
        _ => value,
    }
}

#[inline(never)]
extern "C-unwind" fn retain_slowly(object: Object) -> Id {
    if takes_messages(object) {
        // The result is dropped because compiled code counts on getting the argument back.
        // SAFETY: `-retain` takes nothing and returns an object.
        unsafe { send::<Id>(object.id(), known::RETAIN) };
    } else {
        root::retain_slowly(object);
    }
    // Hidden from the optimiser, which would otherwise keep a copy in every caller and so give
    // up the tail call.
    std::hint::black_box(object.id())
}

/// A retain that may be made under a lock. False if it would take the class's or an observer's
/// code, and then nothing is done.
#[inline(always)]
pub(super) fn retain_without_user_code(object: Object) -> bool {
    #[inline(never)]
    fn slowly(object: Object) -> bool {
        let runs_code = object.class().has(ClassFlags::WATCHED)
            || awaits_initialize(object)
            || is_custom(object);
        if !runs_code {
            root::retain_slowly(object);
        }
        !runs_code
    }
    root::retain_quickly(object, ClassFlags::SLOW_COUNTING) || slowly(object)
}

#[inline(always)]
pub fn release(value: Id) {
    before_user_code();
    if let Some(object) = value.object() {
        match root::release_quickly(object, ClassFlags::SLOW_COUNTING) {
            root::Quick::Done => {}
            root::Quick::WasLast(class) => death::destroy_instance(object, class),
            root::Quick::NotDone => release_slowly(object),
        }
    }
}

#[inline(never)]
pub(super) extern "C-unwind" fn release_slowly(object: Object) {
    if takes_messages(object) {
        // SAFETY: `-release` takes and returns nothing.
        unsafe { send::<()>(object.id(), known::RELEASE) }
    } else {
        root::release_slowly(object);
    }
}

pub fn is_uniquely_referenced(object: Object) -> bool {
    if takes_messages(object) {
        // SAFETY: `-retainCount` takes nothing and returns an unsigned long.
        unsafe { send::<usize>(object.id(), known::RETAIN_COUNT) == 1 }
    } else {
        let is_unique = root::retain_count(object) == 1;
        // Acquire: pairs with the former owners' releases, since the caller may now write in place.
        fence(Acquire);
        sanitizer::acquire(object.address());
        is_unique
    }
}
