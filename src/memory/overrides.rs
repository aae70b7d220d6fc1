//! Whether an object's class counts for itself, so that counting must be done by message.

use crate::dispatch::initialize;
use crate::object::{Class, ClassFlags, Object};

/// The object's class if that does its own counting, as far as is known now.
///
/// Another thread may change the object's class at any time, so the method must be taken from the
/// result; see `dispatch::optional`.
#[inline(always)]
pub(super) fn known_class(object: Object) -> Option<Class> {
    let isa = object.isa().load();
    let flags = isa.class().flags();
    // Foundations give blocks and constant strings counting methods that only say again what the
    // runtime does for them.
    let is_built_in = !isa.is_packed()
        && flags.intersects(ClassFlags::HEAP_BLOCK | ClassFlags::PERMANENT_INSTANCES);
    (flags.contains(ClassFlags::CUSTOM_COUNTING) && !is_built_in).then(|| isa.class())
}

/// A quick test that `counting_class` would do nothing, and give none.
#[inline(always)]
pub(super) fn has_none(object: Object) -> bool {
    !object.class().has(ClassFlags::CUSTOM_COUNTING | ClassFlags::AWAITS_INITIALIZE)
}

/// Whether `+initialize` is due before `object` is counted: it may add an override, and must
/// precede one.
#[inline(always)]
pub(super) fn awaits_initialize(object: Object) -> bool {
    let flags = object.class().flags();
    let is_exempt = flags.intersects(ClassFlags::HEAP_BLOCK | ClassFlags::PERMANENT_INSTANCES)
        || flags.contains(ClassFlags::META) && !flags.contains(ClassFlags::CUSTOM_COUNTING);
    flags.contains(ClassFlags::AWAITS_INITIALIZE) && !is_exempt
}

/// Runs `+initialize` if it is due. It never waits for another thread's, since a retain is no
/// message, and the program has no way to keep ARC from making one.
#[inline(always)]
pub(super) fn initialize_if_due(object: Object) {
    if awaits_initialize(object) {
        initialize::run_unless_busy(object.as_class().unwrap_or(object.class()));
    }
}

/// `known_class`, after `initialize_if_due`.
#[inline(always)]
pub(super) fn counting_class(object: Object) -> Option<Class> {
    initialize_if_due(object);
    known_class(object)
}
