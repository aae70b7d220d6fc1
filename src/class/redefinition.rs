//! Making one class after the pattern of another: duplicates, and libobjc2's developer mode.

use super::property::{self, Definition};
use super::protocol::adoption;
use super::table::CLASSES;
use super::{ivars, methods, pairs};
use crate::object::{Class, ClassFlags};
use std::ffi::CStr;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// Relaxed: it guards no data.
static IS_ALLOWED: AtomicBool = AtomicBool::new(false);

/// Sets whether a loaded class may replace an earlier one of its name.
pub fn allow(is_allowed: bool) {
    IS_ALLOWED.store(is_allowed, Relaxed);
}

/// Lets `new` take over from `old`, which holds its name. False if that is not allowed.
pub fn replace(old: Class, new: Class) -> bool {
    if !IS_ALLOWED.load(Relaxed) {
        return false;
    }
    if have_same_layout(old, new) {
        copy_members(new, old);
    } else {
        let mut classes = CLASSES.lock();
        classes.remove_name(old);
        // If another thread's class has just taken the name, that one is as new.
        let _ = classes.enter_name(new);
    }
    true
}

/// A sibling of `original` with the same ivars and members, still to be registered. Absent if the
/// name is taken.
pub fn duplicate(original: Class, name: &CStr, extra: usize) -> Option<Class> {
    if original.has(ClassFlags::META) {
        return None;
    }
    let copy = pairs::allocate(original.superclass(), name, extra)?;
    ivars::copy_all(original, copy);
    copy_members(original, copy);
    Some(copy)
}

fn have_same_layout(a: Class, b: Class) -> bool {
    let describe = |ivar: ivars::Ivar| {
        (ivar.name().to_owned(), ivar.types().to_owned(), ivar.offset(), ivar.ownership())
    };
    (a.superclass(), a.instance_size()) == (b.superclass(), b.instance_size())
        && ivars::own(a).map(describe).eq(ivars::own(b).map(describe))
}

fn copy_members(from: Class, to: Class) {
    for (from, to) in [(from, to), (from.metaclass(), to.metaclass())] {
        // Oldest first, so that a category's members still hide the class's.
        for method in methods::list(from).into_iter().rev() {
            methods::replace(to, method.selector(), method.imp(), None);
        }
        for declared in property::own(from).collect::<Vec<_>>().into_iter().rev() {
            property::replace(to, Definition::new(declared.name(), declared.attributes().into()));
        }
        for protocol in adoption::own(from) {
            adoption::add(to, protocol);
        }
    }
}
