//! Linking a class to its superclass and metaclass.
//!
//! The dynamic linker has relocated every image before any code runs, so a class can be linked on
//! first sight, even if its own image has not been loaded yet. Its fields are written relaxed: the
//! `REGISTERED` flag and the class lock publish them.

use super::deferred;
use super::method_list::own_methods;
use super::selectors::{self, known};
use super::table::{CLASSES, Classes, note_new_conformances};
use crate::object::isa::Isa;
use crate::object::{Class, ClassFlags, ClassLayout, Imp};
use crate::sys::options::Variable;
use crate::sys::report::fatal;
use std::sync::atomic::Ordering::{Relaxed, Release};

/// Makes sure that the class is linked, with its ivars laid out.
#[inline(always)]
pub fn link(class: Class) {
    #[cold]
    #[inline(never)]
    fn link_now(class: Class) {
        CLASSES.lock().link(class);
    }
    if !class.has(ClassFlags::REGISTERED) {
        link_now(class);
    }
}

#[inline(always)]
pub fn linked(class: Class) -> Class {
    link(class);
    class
}

/// What holds the class methods: the metaclass, or `class` itself if it is one.
pub fn class_side(class: Class) -> Class {
    if class.has(ClassFlags::META) { class } else { linked(class).metaclass() }
}

/// Links the class and fixes its flags, before its first use.
pub fn seal(class: Class) {
    let mut classes = CLASSES.lock();
    classes.link(class);
    classes.seal(class);
}

/// The class itself, or the class of a metaclass. That is unknown until the class is linked.
pub fn instance_class(class: Class) -> Option<Class> {
    let class = deferred::instance_side(class);
    if class.has(ClassFlags::META) { CLASSES.lock().state(class).instance } else { Some(class) }
}

/// The `+load` that the class was compiled with.
pub fn own_load_method(class: Class) -> Option<Imp> {
    CLASSES.lock().state(class).load
}

/// Moves a class, and with it its metaclass, under another superclass. Returns the old one.
pub fn set_superclass(class: Class, superclass: Class) -> Option<Class> {
    let mut classes = CLASSES.lock();
    classes.link(class);
    classes.link(superclass);
    if superclass.ancestry().any(|ancestor| ancestor == class) {
        fatal!("cannot make {superclass} the superclass of {class}, from which it descends");
    }
    if superclass.has(ClassFlags::META) != class.has(ClassFlags::META) {
        fatal!("cannot make {superclass} the superclass of {class}: only one is a metaclass");
    }
    let old = class.superclass();
    if old != Some(superclass) && class.has(ClassFlags::REGISTERED) {
        classes.reparent(class, superclass);
        if !class.has(ClassFlags::META | ClassFlags::HIDDEN) {
            classes.reparent(class.metaclass(), superclass.metaclass());
        }
        classes.advance_version();
        note_new_conformances();
    }
    old
}

impl Classes {
    /// Does nothing for a compiled metaclass, which can be linked only with its class.
    pub(super) fn link(&mut self, class: Class) {
        let class = deferred::instance_side(class);
        let is_due = |class: &Class| !class.has(ClassFlags::REGISTERED | ClassFlags::META);
        let due: smallvec::SmallVec<[Class; 8]> = class.ancestry().take_while(is_due).collect();
        for class in due.into_iter().rev() {
            deferred::complete(class);
            let is_load = |selector| selectors::have_same_name(selector, known::LOAD);
            let load = own_methods(class.metaclass()).find(|method| is_load(method.selector()));
            self.state(class).load = load.map(|method| method.imp());
            self.link_pair(class);
            self.seal(class);
            self.publish_pair(class);
        }
    }

    /// Links a class whose superclass is linked, and its metaclass.
    pub(super) fn link_pair(&mut self, class: Class) {
        let metaclass = class.metaclass();
        let (parent, root) = match class.superclass() {
            Some(superclass) => (superclass.metaclass(), superclass.metaclass().metaclass()),
            None => (class, metaclass),
        };
        let layout = metaclass.layout();
        layout.isa.store(root.as_ptr(), Relaxed);
        layout.superclass.store(parent.as_ptr(), Relaxed);
        layout.instance_size.store(size_of::<ClassLayout>() as isize, Relaxed);
        self.state(metaclass).instance = Some(class);
        self.link_one(class);
        self.lay_out_ivars(class);
        self.link_one(metaclass);
    }

    pub(super) fn publish_pair(&mut self, class: Class) {
        class.metaclass().add_flags(ClassFlags::REGISTERED);
        class.add_flags(ClassFlags::REGISTERED);
    }

    pub(super) fn link_one(&mut self, class: Class) {
        if !Isa::can_hold(class) {
            fatal!(
                "class {class} is at {:#x}, an address that an isa cannot hold",
                class.address()
            );
        }
        let mut flags = self.inheritance(class) | self.universal_flags;
        if class.name() == c"OS_object" || Variable::DisableNonpointerIsa.is_on() {
            flags |= ClassFlags::RAW_ISA;
        }
        if !class.has(ClassFlags::INITIALIZED) {
            flags |= ClassFlags::AWAITS_INITIALIZE;
        }
        class.add_flags(flags);
        self.attach_to_superclass(class);
    }

    fn reparent(&mut self, top: Class, superclass: Class) {
        self.detach_from_superclass(top);
        // Release: pairs with a search's load, on which its later loads depend.
        top.layout().superclass.store(superclass.as_ptr(), Release);
        self.attach_to_superclass(top);
        let flags = self.inheritance(top);
        self.spread(top, flags);
        self.visit_subtree(top, |classes, class| {
            let layout = class.layout();
            if class.has(ClassFlags::META) {
                if top.has(ClassFlags::META) {
                    layout.isa.store(superclass.metaclass().as_ptr(), Relaxed);
                }
            } else {
                // Ivars cannot move, but new instances can at least hold the superclass's.
                layout.instance_size.fetch_max(superclass.instance_size() as isize, Relaxed);
                layout.alignment.fetch_max(superclass.alignment(), Relaxed);
                let end = &mut classes.state(class).ivars_end;
                *end = superclass.instance_size().max(*end);
            }
        });
        self.flush_subtree(top);
    }
}
