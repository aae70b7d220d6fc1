//! Autorelease: which objects go into a pool, and who decides.

use super::home::Home;
use super::observer::{self, Use};
use super::pool::{self, stack::stack};
use super::{overrides, root};
use crate::dispatch;
use crate::object::{ClassFlags, Id, Object};

/// No claim is 8 bytes past this.
const NO_RETURN_ADDRESS: usize = 0;

/// Honours an overriding `-autorelease`.
#[inline(always)]
pub fn autorelease(value: Id) -> Id {
    autorelease_returning_to(value, NO_RETURN_ADDRESS)
}

/// A caller that claims the result right after `return_address` may take it back out of the pool.
#[inline(always)]
pub fn autorelease_returning_to(value: Id, return_address: usize) -> Id {
    #[inline(never)]
    extern "C-unwind" fn slowly(object: Object) -> Id {
        // An override may come back here to do the work, as GNUstep's does.
        match overrides::counting_class(object) {
            Some(class) if !dispatch::autorelease::is_being_sent_to(object) => {
                dispatch::autorelease::send(class, object)
            }
            _ => add_slowly(object),
        }
    }
    match value.object() {
        Some(object) if !add_quickly(object, return_address, ClassFlags::SLOW_COUNTING) => {
            slowly(object)
        }
        _ => value,
    }
}

/// What a root class's `-autorelease` does.
#[inline(always)]
pub fn root_autorelease(object: Object, return_address: usize) -> Id {
    if add_quickly(object, return_address, ClassFlags::WATCHED) {
        object.id()
    } else {
        add_slowly(object)
    }
}

#[inline(always)]
fn add_quickly(object: Object, return_address: usize, unless: ClassFlags) -> bool {
    let isa = object.isa().load();
    let is_added = isa.inline_count() != 0
        && !isa.class().has(unless)
        && stack().ready_page().and_then(|page| page.add(Some(object))).is_some();
    if is_added {
        stack().return_address.set(return_address);
    }
    is_added
}

#[inline(never)]
pub(super) extern "C-unwind" fn add_slowly(object: Object) -> Id {
    if observer::permits(Use::Autorelease, object) && can_wait_for_release(object) {
        pool::add(object);
    }
    stack().return_address.set(NO_RETURN_ADDRESS);
    std::hint::black_box(object.id())
}

/// A deallocating object or a stack block would be gone by the time of the release, and a
/// permanent object has no use for one.
pub(super) fn can_wait_for_release(object: Object) -> bool {
    match Home::of(object) {
        Home::Permanent => overrides::known_class(object).is_some(),
        _ => !root::is_deallocating(object),
    }
}
