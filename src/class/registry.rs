//! Classes by name.

use super::table::{CLASSES, Classes};
use crate::object::Class;
use std::ffi::CStr;

pub fn look_up(name: &CStr) -> Option<Class> {
    CLASSES.lock().names.get(name.to_bytes()).copied()
}

pub fn look_up_alias(name: &CStr) -> Option<Class> {
    CLASSES.lock().aliases.get(name).copied()
}

/// Every class that has a name of its own, in no particular order.
pub fn all() -> Vec<Class> {
    CLASSES.lock().names.values().copied().collect()
}

/// Links a compiled class and enters its name. Fails with the class that has the name already.
pub fn register(class: Class) -> Result<(), Class> {
    let mut classes = CLASSES.lock();
    classes.link(class);
    classes.enter_name(class)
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
        let holder = *self.names.entry(name).or_insert(class);
        if holder == class { Ok(()) } else { Err(holder) }
    }

    pub(super) fn remove_name(&mut self, class: Class) {
        if self.names.get(class.name().to_bytes()) == Some(&class) {
            self.names.remove(class.name().to_bytes());
        }
        self.aliases.retain(|_, target| *target != class);
    }
}
