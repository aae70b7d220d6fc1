//! The two messages whose ordinary sends run a function of the runtime's around the method.

use super::{autorelease_mark, enumeration};
use crate::class::selectors::{self, known};
use crate::object::{Class, ClassFlags, Imp, Sel, abi};

/// What an ordinary send runs in place of the method, if anything.
pub(super) fn for_send(class: Class, selector: Sel) -> Option<Imp> {
    // No isa is packed there, and no `-autorelease` calls the runtime.
    if abi::is_gcc() {
        return None;
    }
    if selectors::have_same_name(selector, known::COUNT_BY_ENUMERATING) {
        return Some(enumeration::wrapper());
    }
    let needs_mark = class.has(ClassFlags::CUSTOM_COUNTING)
        && selectors::have_same_name(selector, known::AUTORELEASE);
    needs_mark.then(autorelease_mark::wrapper)
}

/// A wrapper starts from the receiver's own class, so a send to super must never run one. The
/// assembly of `objc_msgSendSuper` repeats this test.
#[inline(always)]
pub(super) fn is_one(imp: Imp) -> bool {
    [autorelease_mark::wrapper(), enumeration::wrapper()]
        .iter()
        .any(|&it| it as usize == imp as usize)
}
