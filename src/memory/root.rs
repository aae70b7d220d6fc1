//! The runtime's own count, on which a root class builds. Nothing here asks the class.
//!
//! An operation tries `fast_path`. Failing that, it tells the observer and goes to the count's home.

use super::fast_path::{self, Release};
use super::home::Home;
use super::observer::{self, Use};
use super::side_table::{self, SideTable};
use super::{block_count, death, packed_count, raw_count};
use crate::object::{ClassFlags, Id, Object};
use crate::sys::sanitizer;

#[inline(always)]
pub fn retain(object: Object) -> Id {
    if fast_path::retained(object, ClassFlags::WATCHED) {
        object.id()
    } else {
        retain_at_home(object)
    }
}

#[inline(never)]
pub(super) extern "C-unwind" fn retain_at_home(object: Object) -> Id {
    if observer::permits(Use::Retain, object) {
        increment(object, || raw_count::increment(&mut side_table::lock(object), object));
    }
    std::hint::black_box(object.id())
}

/// Retains the object unless it is deallocating.
#[inline]
pub fn try_retain(object: Object) -> bool {
    let if_raw = || raw_count::increment_if_living(&mut side_table::lock(object), object);
    observer::permits(Use::Retain, object) && increment(object, if_raw)
}

/// False if the object is deallocating. Callers differ only in how they count for a raw isa.
#[inline(always)]
pub(super) fn increment(object: Object, if_raw: impl FnOnce() -> bool) -> bool {
    match Home::of(object) {
        Home::Packed(isa) => packed_count::increment(object, isa),
        Home::Raw => None,
        Home::Block(block) => Some(block_count::increment(block)),
        Home::Permanent => Some(true),
    }
    .unwrap_or_else(if_raw)
}

#[inline(always)]
pub fn release(object: Object) {
    match fast_path::released(object, ClassFlags::WATCHED) {
        Release::Done => {}
        Release::WasLast(class) => death::destroy_instance(object, class),
        Release::NotDone => release_at_home(object),
    }
}

#[inline(never)]
pub(super) extern "C-unwind" fn release_at_home(object: Object) {
    if decrement(object) {
        death::destroy(object);
    }
}

/// Releases the object but leaves its destruction to the caller, who gets `true` if it is due.
#[inline(always)]
pub fn release_was_last(object: Object) -> bool {
    #[inline(never)]
    extern "C-unwind" fn at_home(object: Object) -> bool {
        decrement(object)
    }
    match fast_path::released(object, ClassFlags::WATCHED) {
        Release::Done => false,
        Release::WasLast(_) => true,
        Release::NotDone => at_home(object),
    }
}

/// True if that was the last reference.
#[inline(always)]
fn decrement(object: Object) -> bool {
    if !observer::permits(Use::Release, object) {
        return false;
    }
    sanitizer::release(object.address());
    let was_last = match Home::of(object) {
        Home::Packed(isa) => packed_count::decrement(object, isa),
        Home::Raw => None,
        Home::Block(block) => Some(block_count::decrement(block)),
        Home::Permanent => Some(false),
    }
    .unwrap_or_else(|| raw_count::decrement(&mut side_table::lock(object), object));
    if was_last {
        sanitizer::acquire(object.address());
    }
    was_last
}

#[inline]
pub fn is_deallocating(object: Object) -> bool {
    is_deallocating_or(object, || raw_count::is_deallocating(&side_table::lock(object), object))
}

/// The same, for a caller that has locked the object's table.
pub(super) fn is_deallocating_in(table: &SideTable, object: Object) -> bool {
    is_deallocating_or(object, || raw_count::is_deallocating(table, object))
}

#[inline(always)]
fn is_deallocating_or(object: Object, if_raw: impl FnOnce() -> bool) -> bool {
    match Home::of(object) {
        Home::Packed(isa) => isa.is_deallocating(),
        Home::Raw => if_raw(),
        Home::Block(block) => block_count::is_deallocating(block),
        Home::Permanent => false,
    }
}

/// The whole count; `usize::MAX` for a permanent object.
pub fn retain_count(object: Object) -> usize {
    match Home::of(object) {
        Home::Packed(isa) => packed_count::parts(object, isa).map(|(inline, side)| inline + side),
        Home::Raw => None,
        Home::Block(block) => Some(block_count::count(block)),
        Home::Permanent => Some(usize::MAX),
    }
    .unwrap_or_else(|| raw_count::count(&side_table::lock(object), object))
}
