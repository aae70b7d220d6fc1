//! Questions about classes, for reports. None of them sends a message.

use crate::class::ivars::{self, Ivar, Ownership};
use crate::class::{property, registry};
use crate::object::{Class, ClassFlags, Object};
use crate::sys::image;
use std::ops::Range;

/// A record can outlast its class, so its class is read only once it has been found here.
pub struct KnownClasses(Box<[usize]>);

impl KnownClasses {
    pub fn now() -> Self {
        let mut all: Box<[_]> = registry::all_linked().into_iter().map(|it| it.address()).collect();
        all.sort_unstable();
        Self(all)
    }

    fn contains(&self, class: Class) -> bool {
        self.0.binary_search(&class.address()).is_ok()
    }

    /// Absent for an object that has outlived its class, or whose isa has been written over.
    pub fn class_of(&self, object: Object) -> Option<Class> {
        object.isa().load().class_if_set().filter(|&class| self.contains(class)).map(Class::visible)
    }
}

/// The class, if it still is one. A compiled one is never freed, and takes no list.
pub fn vouch_for(class: Class) -> Option<Class> {
    let is_compiled = image::with_containing(class.address(), |_| Some(())).is_some();
    (is_compiled || KnownClasses::now().contains(class)).then_some(class)
}

/// Each word in `range`, with its offset.
///
/// # Safety
/// The object must reach that far.
pub unsafe fn words(object: Object, range: Range<usize>) -> impl Iterator<Item = (usize, usize)> {
    const WORD: usize = size_of::<usize>();
    (range.start..range.end & !(WORD - 1)).step_by(WORD).map(move |offset| {
        // SAFETY: the caller's promise, and objects are aligned.
        let word = unsafe { object.memory().add(offset).cast::<usize>().read_volatile() };
        (offset, word)
    })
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

/// Whether an ivar of `class` owns its object, if ARC or a property that it backs says so.
pub fn declared_to_own(class: Class, ivar: Ivar) -> Option<bool> {
    match ivar.ownership() {
        Ownership::Strong => Some(true),
        Ownership::Weak | Ownership::Unretained => Some(false),
        Ownership::Unknown => property::own(class).find_map(|property| {
            let attributes = || property::attributes::parse(property.attributes());
            let has = |name: &[u8]| attributes().any(|it| it.name == name);
            let backs =
                attributes().any(|it| it.name == b"V" && it.value == ivar.name().to_bytes());
            (backs && !has(b"R")).then(|| has(b"&") || has(b"C"))
        }),
    }
}

/// `_name`, or `_name+8` inside an array or a structure.
pub fn field_name(class: Class, offset: usize) -> String {
    match ivar_at(class, offset) {
        Some((_, ivar)) if ivar.offset() == offset => ivar.name().to_string_lossy().into(),
        Some((_, ivar)) => format!("{}+{}", ivar.name().to_string_lossy(), offset - ivar.offset()),
        None => format!("(byte {offset})"),
    }
}
