//! The common retain and release: one attempt on the isa, with no call and no loop.
//!
//! Each gives up, with nothing done, if the class has any of the flags in `unless`.

use crate::object::{Class, ClassFlags, Object};

#[inline(always)]
pub fn retained(object: Object, unless: ClassFlags) -> bool {
    let isa = object.isa().load();
    let Some(next) = isa.plainly_retained() else { return false };
    !isa.class().has(unless) && object.isa().replace(isa, next).is_ok()
}

pub(super) enum Release {
    Done,
    /// The caller must destroy the object, which is of this class.
    WasLast(Class),
    NotDone,
}

#[inline(always)]
pub(super) fn released(object: Object, unless: ClassFlags) -> Release {
    let isa = object.isa().load_for_release();
    if isa.class().has(unless) {
        Release::NotDone
    } else if let Some(next) = isa.plainly_released() {
        object.isa().replace_releasing(isa, next).map_or(Release::NotDone, |()| Release::Done)
    } else if isa.is_solely_owned() {
        object.isa().store(isa.finally_released());
        Release::WasLast(isa.class())
    } else if isa.is_last_reference() {
        let exchange = object.isa().replace_finally(isa, isa.finally_released());
        exchange.map_or(Release::NotDone, |()| Release::WasLast(isa.class()))
    } else {
        Release::NotDone
    }
}
