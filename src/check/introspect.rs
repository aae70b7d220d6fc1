//! Questions about classes, for reports. None of them sends a message.

use super::records::Record;
use crate::class::ivars::{self, Ivar};
use crate::class::registry;
use crate::object::{Class, ClassFlags};
use std::collections::BTreeSet;

/// A record can outlast its class, so its class is read only once it has been found here.
pub struct KnownClasses(BTreeSet<usize>);

impl KnownClasses {
    pub fn now() -> Self {
        Self(registry::all_linked().into_iter().map(Class::address).collect())
    }

    pub fn vouch_for(&self, class: Class) -> Option<Class> {
        self.0.contains(&class.address()).then_some(class)
    }

    /// The class that a living object has now. Absent if it has outlived its class, or the program
    /// has freed it behind our back.
    pub fn of(&self, record: &Record) -> Option<Class> {
        let isa = record.object.isa().load();
        self.0.contains(&isa.class_address()).then(|| isa.class().visible())
    }
}

pub fn class_name(class: Class) -> String {
    if class.has(ClassFlags::HEAP_BLOCK) { "block".into() } else { class.to_string() }
}

/// `an object of class Ledger`, or `a block`.
pub fn noun(class: Option<Class>) -> String {
    match class {
        Some(class) if class.has(ClassFlags::HEAP_BLOCK) => "a block".into(),
        Some(class) => format!("an object of class {class}"),
        None => "an object".into(),
    }
}

/// The ivar that covers `offset`, with the class that declares it.
pub fn ivar_at(class: Class, offset: usize) -> Option<(Class, Ivar)> {
    let covers = |ivar: &Ivar| offset.wrapping_sub(ivar.offset()) < ivar.size();
    class.ancestry().find_map(|class| Some((class, ivars::own(class).find(covers)?)))
}

/// `_name`, or `_name+8` inside an array or a structure.
pub fn field_name(class: Class, offset: usize) -> String {
    match ivar_at(class, offset) {
        Some((_, ivar)) if ivar.offset() == offset => ivar.name().to_string_lossy().into(),
        Some((_, ivar)) => format!("{}+{}", ivar.name().to_string_lossy(), offset - ivar.offset()),
        None => format!("(byte {offset})"),
    }
}
