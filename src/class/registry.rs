//! Classes by name.

use super::protocol::ROOT_CLASS;
use super::recent::Recent;
use super::table::{CLASSES, Classes, Origin};
use crate::object::{Class, ClassFlags, ClassLayout, Name};
use std::ffi::CStr;

/// Classes that are never freed and still hold their names. It is written under the class lock.
/// Each is noted by the address of the string that asked for it, and by its spelling.
static RECENT: Recent<ClassLayout> = Recent::new();
static BY_SPELLING: Recent<ClassLayout> = Recent::new();

/// What [`look_up`] gives, if the hints say so. They are asked only for an address that it has seen.
#[inline(always)]
pub fn look_up_again(name: Name) -> Option<Class> {
    /// `NSClassFromString` passes every name in the same buffer.
    #[inline(never)]
    extern "C" fn in_reused_buffer(name: Name) -> Option<Class> {
        hint(&BY_SPELLING, name.spelling()).filter(|class| name == class.unmeasured_name())
    }
    #[inline(always)]
    fn hint(recent: &Recent<ClassLayout>, key: usize) -> Option<Class> {
        // SAFETY: a hint is a class that is never freed.
        recent.hint(key).map(|layout| unsafe { Class::from_layout(layout) })
    }
    let class = hint(&RECENT, name.as_ptr().addr())?;
    if name == class.unmeasured_name() { Some(class) } else { in_reused_buffer(name) }
}

pub fn look_up(name: &CStr) -> Option<Class> {
    let mut classes = CLASSES.lock();
    let class = *classes.names.get(name.to_bytes())?;
    let is_static =
        class.has(ClassFlags::DEFERRED) || classes.state(class).origin == Origin::Static;
    if class != ROOT_CLASS && is_static {
        RECENT.note(name.as_ptr().addr(), class.as_ptr());
        BY_SPELLING.note(Name::from(name).spelling(), class.as_ptr());
    }
    Some(class)
}

pub fn look_up_alias(name: &CStr) -> Option<Class> {
    CLASSES.lock().aliases.get(name).copied()
}

/// Every class that has a name of its own, in no particular order.
pub fn all() -> Vec<Class> {
    CLASSES.lock().names.values().copied().collect()
}

/// The length of [`all`].
pub fn count() -> usize {
    CLASSES.lock().names.len()
}

/// Every class and metaclass in the hierarchy, the nameless and hidden ones too.
pub fn all_linked() -> Vec<Class> {
    let mut all = Vec::new();
    CLASSES.lock().visit_all(|_, class| all.push(class));
    all
}

/// Links a compiled class and enters its name. Fails with the class that has the name already.
pub fn register(class: Class) -> Result<(), Class> {
    let mut classes = CLASSES.lock();
    classes.link(class);
    classes.enter_name(class)
}

/// [`register`] for a deferred class, which is linked when it is first used.
pub fn register_unlinked(class: Class) -> Result<(), Class> {
    CLASSES.lock().enter_name(class)
}

/// False if the name stands for another class.
pub fn add_alias(name: &CStr, class: Class) -> bool {
    let mut classes = CLASSES.lock();
    classes.link(class);
    match classes.names.get(name.to_bytes()) {
        Some(&holder) => holder == class,
        None => *classes.aliases.entry(name.to_owned()).or_insert(class) == class,
    }
}

impl Classes {
    pub(super) fn enter_name(&mut self, class: Class) -> Result<(), Class> {
        // SAFETY: the name lives as long as the class, and `remove_name` runs before that is freed.
        let name = unsafe { &*std::ptr::from_ref(class.name().to_bytes()) };
        match self.holder_of(name) {
            Some(holder) if holder != class => Err(holder),
            _ => {
                self.names.insert(name, class);
                Ok(())
            }
        }
    }

    /// The runtime's own `Object` gives way, since many programs use that name for a root class.
    pub(super) fn holder_of(&self, name: &[u8]) -> Option<Class> {
        self.names.get(name).copied().filter(|&holder| holder != ROOT_CLASS)
    }

    pub(super) fn remove_name(&mut self, class: Class) {
        if self.names.get(class.name().to_bytes()) == Some(&class) {
            self.names.remove(class.name().to_bytes());
            if self.state(class).origin == Origin::Static {
                RECENT.clear();
                BY_SPELLING.clear();
            }
        }
        self.aliases.retain(|_, target| *target != class);
    }
}
