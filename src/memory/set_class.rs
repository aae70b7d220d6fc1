//! Changing the class of a living object.

use super::side_count::SideCount;
use super::{instance, observer, packed_count, side_table};
use crate::dispatch::initialize;
use crate::object::isa::Isa;
use crate::object::{Class, ClassFlags, Object};
use crate::sys::sanitizer;

/// Keeps the count, and returns the address of the old class.
///
/// GNUstep Base calls this on uninitialised stack memory, so nothing here follows the old word.
#[inline(always)]
pub fn set_class(object: Object, class: Class) -> usize {
    if class.has(ClassFlags::AWAITS_INITIALIZE) {
        initialize::ensure(class);
    }
    sanitizer::allow_uninitialised_word(object.address());
    let mut old = object.isa().load();
    loop {
        let new = if old.bits() == 0 {
            instance::first_isa(class)
        } else if !old.has_magic() {
            Isa::raw(class)
        } else if class.has(ClassFlags::RAW_ISA) {
            return unpack(object, Some(class)).class_address();
        } else {
            old.with_class(class)
        };
        match object.isa().replace_finally(old, new) {
            Ok(()) => return old.class_address(),
            Err(found) => old = found,
        }
    }
}

/// `object_setClass` on GCC's ABI, where GNUstep Base marks each dead object with a word that is no
/// class. Returns the old word.
#[inline(always)]
pub fn store_any_word(object: Object, word: usize) -> usize {
    sanitizer::allow_uninitialised_word(object.address());
    let old = object.isa().load();
    if observer::of_lives().is_none_or(|observer| observer.permits_class(object, word)) {
        object.isa().store(Isa::from_word(word));
    }
    old.bits()
}

/// Moves the object's count to the side table for good, leaving a plain class pointer as its isa.
pub fn make_isa_raw(object: Object) {
    if object.isa().load().is_packed() {
        unpack(object, None);
    }
}

#[inline(never)]
fn unpack(object: Object, new_class: Option<Class>) -> Isa {
    // Held throughout, so that whoever sees the raw isa waits for the count to arrive.
    let mut table = side_table::lock(object);
    let mut old = object.isa().load();
    while let Err(found) =
        object.isa().replace_finally(old, Isa::raw(new_class.unwrap_or_else(|| old.class())))
    {
        old = found;
    }
    if old.is_packed() {
        let overflow = if old.has_side_count() {
            packed_count::take_overflow(object)
        } else {
            SideCount::default()
        };
        let (beyond_first, _) = overflow.plus(old.inline_count()).minus(1);
        let count = if old.is_deallocating() { beyond_first.deallocating() } else { beyond_first };
        table.raw_counts.set(object, count);
    }
    old
}
