//! Deciding which classes may take the fast paths.
//!
//! A class is judged once, when it is *sealed*. Counting methods with `_ARCCompliantRetainRelease`
//! beside them, and allocation methods or `-init` with `_TrivialAllocInit`, promise to do what the runtime
//! would. A method that arrives or changes later is taken as an override, unless it comes in one
//! category with its marker.

use super::cache::GATE;
use super::method_list::{Method, own_methods};
use super::selectors::{self, known, known::Set};
use super::table::{CLASSES, Classes};
use crate::object::{Class, ClassFlags, Sel};
use std::ffi::c_void;
use std::sync::atomic::Ordering::Relaxed;

const INHERITED: ClassFlags = ClassFlags::CUSTOM_COUNTING
    .union(ClassFlags::CUSTOM_ALLOC)
    .union(ClassFlags::CUSTOM_INIT)
    .union(ClassFlags::RAW_ISA)
    .union(ClassFlags::HAS_CXX_CONSTRUCT)
    .union(ClassFlags::HAS_CXX_DESTRUCT)
    .union(ClassFlags::OVER_ALIGNED)
    .union(ClassFlags::INITIATES_DEALLOC);

const COUNTING: [Sel; 8] = [
    known::RETAIN,
    known::RELEASE,
    known::AUTORELEASE,
    known::RETAIN_COUNT,
    known::TRY_RETAIN,
    known::IS_DEALLOCATING,
    known::ALLOWS_WEAK_REFERENCE,
    known::RETAIN_WEAK_REFERENCE,
];

const ALLOCATION: [Sel; 2] = [known::ALLOC, known::ALLOC_WITH_ZONE];

const RESOLVERS: [Sel; 2] = [known::RESOLVE_INSTANCE_METHOD, known::RESOLVE_CLASS_METHOD];

/// Whether `note_change` may have to act if the method is replaced.
fn is_of_note(method: Method) -> bool {
    let name = Set::of([method.selector()]);
    let others = [known::INIT, known::CXX_CONSTRUCT, known::CXX_DESTRUCT];
    !name.is_empty()
        && name.has_any(COUNTING.into_iter().chain(ALLOCATION).chain(RESOLVERS).chain(others))
}

/// Sets `flags` on the class and on its present and future subclasses.
pub fn add_to_subclasses(class: Class, flags: ClassFlags) {
    let mut classes = CLASSES.lock();
    classes.link(class);
    classes.spread(class, flags);
}

/// Sets `flags` on every present and future class and metaclass.
pub fn add_to_every_class(flags: ClassFlags) {
    let mut classes = CLASSES.lock();
    classes.universal_flags |= flags;
    classes.visit_all(|_, class| class.add_flags(flags));
}

fn defined_by(class: Class) -> Set {
    Set::of(own_methods(class).map(Method::selector))
}

impl Classes {
    /// What a class gets from its superclass. A root class passes nothing to its metaclass.
    pub(super) fn inheritance(&mut self, class: Class) -> ClassFlags {
        let is_meta = class.has(ClassFlags::META);
        match class.superclass().filter(|parent| parent.has(ClassFlags::META) == is_meta) {
            Some(parent) => {
                let bequeathed = self.state(parent).bequeathed;
                self.bequeath(class, bequeathed.unwrap_or(ClassFlags::empty()));
                parent.flags() & INHERITED | bequeathed.unwrap_or(ClassFlags::empty())
            }
            None => ClassFlags::empty(),
        }
    }

    fn bequeath(&mut self, class: Class, flags: ClassFlags) {
        *self.state(class).bequeathed.get_or_insert(ClassFlags::empty()) |= flags - INHERITED;
    }

    pub(super) fn spread(&mut self, top: Class, flags: ClassFlags) {
        let is_meta = top.has(ClassFlags::META);
        self.visit_subtree(top, |classes, class| {
            if class.has(ClassFlags::META) == is_meta {
                class.add_flags(flags);
                classes.bequeath(class, flags);
            }
        });
        if flags.contains(ClassFlags::CUSTOM_COUNTING) {
            // Such classes cache `autorelease` differently; see `dispatch::wrappers`.
            self.flush_names(&GATE.enter(), top, [selectors::key(known::AUTORELEASE)]);
        }
    }

    /// Judges a linked class and its metaclass by the methods that they have now.
    pub(super) fn seal(&mut self, class: Class) {
        if std::mem::replace(&mut self.state(class).is_sealed, true) {
            return;
        }
        let metaclass = class.metaclass();
        self.state(metaclass).is_sealed = true;
        let (own, on_class) =
            [class, metaclass].map(|it| self.note_owner(it, own_methods(it))).into();
        self.note_change(class, own);

        let is_compliant = [own, on_class].iter().any(|set| set.contains(known::ARC_COMPLIANT));
        if on_class.has_any(COUNTING) && !is_compliant {
            self.spread(metaclass, ClassFlags::CUSTOM_COUNTING);
        }
        if !on_class.contains(known::TRIVIAL_ALLOC) {
            if on_class.has_any(ALLOCATION) || class.superclass().is_none() {
                self.spread(metaclass, ClassFlags::CUSTOM_ALLOC);
            }
        } else if Set::of(ALLOCATION).without(on_class).is_empty() {
            // It hides whatever its superclasses do.
            metaclass.remove_flags(ClassFlags::CUSTOM_ALLOC);
        }
        match on_class.contains(known::TRIVIAL_ALLOC) {
            true if own.contains(known::INIT) => class.remove_flags(ClassFlags::CUSTOM_INIT),
            false if class.superclass().is_none() => self.spread(class, ClassFlags::CUSTOM_INIT),
            _ => {}
        }
    }

    /// Remembers the class of those methods that `note_change` cares about, since a method does
    /// not say. Returns the known names among them all.
    pub(super) fn note_owner(&mut self, class: Class, all: impl Iterator<Item = Method>) -> Set {
        Set::of(all.map(|method| {
            if is_of_note(method) {
                self.method_owners.insert(method, class);
            }
            method.selector()
        }))
    }

    /// Reacts to the arrival or replacement of the methods named in `changed`.
    pub(super) fn note_change(&mut self, class: Class, changed: Set) {
        if changed.is_empty() {
            return;
        }
        let is_meta = class.has(ClassFlags::META);
        if !is_meta {
            self.note_cxx_methods(class, changed);
        }
        if !self.state(class).is_sealed {
            return;
        }
        // The new resolver may add what the old one would not.
        if changed.has_any(RESOLVERS) && class.has(ClassFlags::INITIALIZED) {
            self.flush_subtree(class);
            self.state(class).instance.inspect(|&instance| self.flush_subtree(instance));
        }
        if changed.has_any(COUNTING) && !changed.contains(known::ARC_COMPLIANT) {
            self.spread(class, ClassFlags::CUSTOM_COUNTING);
            // Class objects answer with a root's instance methods, where no class method hides them.
            if class.superclass().is_none()
                && changed.without(defined_by(class.metaclass())).has_any(COUNTING)
            {
                self.spread(class.metaclass(), ClassFlags::CUSTOM_COUNTING);
            }
        }
        if !is_meta && changed.contains(known::INIT) {
            self.spread(class, ClassFlags::CUSTOM_INIT);
        }
        if is_meta && changed.has_any(ALLOCATION) && !changed.contains(known::TRIVIAL_ALLOC) {
            self.spread(class, ClassFlags::CUSTOM_ALLOC);
        }
    }

    fn note_cxx_methods(&mut self, class: Class, changed: Set) {
        let layout = class.layout();
        for (selector, field, flag) in [
            (known::CXX_CONSTRUCT, &layout.cxx_construct, ClassFlags::HAS_CXX_CONSTRUCT),
            (known::CXX_DESTRUCT, &layout.cxx_destruct, ClassFlags::HAS_CXX_DESTRUCT),
        ] {
            let is_it = |method: &Method| selectors::have_same_name(method.selector(), selector);
            if changed.contains(selector)
                && let Some(method) = own_methods(class).find(is_it)
            {
                // Relaxed: the flag, which is set next, publishes it.
                field.store(method.imp() as *mut c_void, Relaxed);
                self.spread(class, flag);
            }
        }
    }
}
