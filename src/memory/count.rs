//! Retain and release as ARC makes them: the runtime's own count, unless the class overrides it.
//!
//! An operation tries `fast_path`. Failing that, it is routed to the class's method or to `root`.

use super::fast_path::{self, Release};
use super::home::Home;
use super::{block_count, death, overrides, root};
use crate::class::selectors::known;
use crate::dispatch::optional::send_as;
use crate::object::{ClassFlags, Id, Object};
use crate::sys::lock_rules::before_user_code;
use crate::sys::sanitizer;
use std::sync::atomic::{Ordering::Acquire, fence};

#[inline(always)]
pub fn retain(value: Id) -> Id {
    before_user_code();
    match value.object() {
        Some(object) if !fast_path::retained(object, ClassFlags::SLOW_COUNTING) => {
            route_retain(object)
        }
        _ => value,
    }
}

/// Blocks, classes and literals are the commonest objects to miss the fast path, so they are served
/// here with no stack frame.
#[inline(never)]
extern "C-unwind" fn route_retain(object: Object) -> Id {
    match Home::if_unobserved(object) {
        Some(Home::Block(block)) => _ = block_count::increment(block),
        Some(Home::Permanent) => {}
        _ if overrides::has_none(object) => return root::retain_at_home(object),
        _ => return retain_by_class(object),
    }
    std::hint::black_box(object.id())
}

#[inline(never)]
extern "C-unwind" fn retain_by_class(object: Object) -> Id {
    // The result is dropped because compiled code counts on getting the argument back.
    match overrides::counting_class(object) {
        // SAFETY: `-retain` takes nothing and returns an object.
        Some(class) => unsafe { send_as::<Id>(class, object.id(), known::RETAIN) },
        None => root::retain_at_home(object),
    };
    // Hidden from the optimiser, which would otherwise keep a copy in every caller and so give
    // up the tail call.
    std::hint::black_box(object.id())
}

/// A retain that may be made under a lock. False if it would take the class's or an observer's
/// code, and then nothing is done.
#[inline(always)]
pub(super) fn retain_without_user_code(object: Object) -> bool {
    #[inline(never)]
    fn at_home(object: Object) -> bool {
        let runs_code = object.class().has(ClassFlags::WATCHED)
            || overrides::awaits_initialize(object)
            || overrides::known_class(object).is_some();
        if !runs_code {
            root::retain_at_home(object);
        }
        !runs_code
    }
    fast_path::retained(object, ClassFlags::SLOW_COUNTING) || at_home(object)
}

#[inline(always)]
pub fn release(value: Id) {
    before_user_code();
    if let Some(object) = value.object() {
        match fast_path::released(object, ClassFlags::SLOW_COUNTING) {
            Release::Done => {}
            Release::WasLast(class) => death::destroy_instance(object, class),
            Release::NotDone => route_release(object),
        }
    }
}

#[inline(never)]
pub(super) extern "C-unwind" fn route_release(object: Object) {
    match Home::if_unobserved(object) {
        Some(Home::Block(block)) if block_count::decrement(block) => death::destroy(object),
        Some(Home::Block(_) | Home::Permanent) => {}
        _ if overrides::has_none(object) => root::release_at_home(object),
        _ => release_by_class(object),
    }
}

#[inline(never)]
extern "C-unwind" fn release_by_class(object: Object) {
    match overrides::counting_class(object) {
        // SAFETY: `-release` takes and returns nothing.
        Some(class) => unsafe { send_as(class, object.id(), known::RELEASE) },
        None => root::release_at_home(object),
    }
}

pub fn is_uniquely_referenced(object: Object) -> bool {
    if let Some(class) = overrides::counting_class(object) {
        // SAFETY: `-retainCount` takes nothing and returns an unsigned long.
        return unsafe { send_as::<usize>(class, object.id(), known::RETAIN_COUNT) == 1 };
    }
    let is_unique = root::retain_count(object) == 1;
    // Acquire: pairs with the former owners' releases, since the caller may now write in place.
    fence(Acquire);
    sanitizer::acquire(object.address());
    is_unique
}
