//! The private subclass that holds one object's own methods.
//!
//! It shares its superclass's name and metaclass. It lasts until its owner dies, even if
//! `object_setClass` takes the owner elsewhere, since the program may bring it back. A clone's
//! hidden class inherits from its prototype's, and keeps that alive.

use super::table::{CLASSES, Classes, Origin};
use crate::object::{Class, ClassFlags, Object};
use crate::sys::report::fatal;
use crate::sys::table::shrink_if_sparse;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

// Relaxed: whatever lets a thread free an owner has ordered it after the store.
static ANY_EXIST: AtomicBool = AtomicBool::new(false);

/// The hidden class that `owner` needs while its class is `current`: that one if it is the owner's
/// own, and otherwise a subclass of it.
pub fn for_object(owner: Object, current: Class) -> Class {
    let mut classes = CLASSES.lock();
    let mut owned = classes.hidden.get(&owner).into_iter().flatten().copied();
    if let Some(class) = owned.find(|&it| it == current || it.superclass() == Some(current)) {
        return class;
    }
    let class = classes.create_hidden(current);
    classes.hidden.entry(owner).or_default().push(class);
    ANY_EXIST.store(true, Relaxed);
    class
}

/// Call when an object with a raw isa dies.
#[inline(always)]
pub fn dispose(owner: Object) {
    #[cold]
    #[inline(never)]
    fn dispose_of_any(owner: Object) {
        let mut classes = CLASSES.lock();
        let Some(owned) = classes.hidden.remove(&owner) else { return };
        shrink_if_sparse(&mut classes.hidden);
        ANY_EXIST.store(!classes.hidden.is_empty(), Relaxed);
        owned.into_iter().for_each(|class| classes.abandon(class));
    }
    if ANY_EXIST.load(Relaxed) {
        dispose_of_any(owner);
    }
}

impl Classes {
    fn create_hidden(&mut self, superclass: Class) -> Class {
        self.link(superclass);
        let shared =
            superclass.flags() & (ClassFlags::INITIALIZED | ClassFlags::PERMANENT_INSTANCES);
        let flags = shared | ClassFlags::HIDDEN | ClassFlags::REGISTERED;
        // SAFETY: a class outlives its subclasses, and this one gets its metaclass below.
        let class = unsafe { self.allocate_structure(superclass.name_pointer(), flags, 0) };
        let Some(class) = class else {
            fatal!("out of memory: could not give an instance of {superclass} methods of its own");
        };
        // Relaxed: nothing else can see the class yet.
        class.layout().isa.store(superclass.metaclass().as_ptr(), Relaxed);
        class.layout().superclass.store(superclass.as_ptr(), Relaxed);
        self.link_one(class);
        self.lay_out_ivars(class);
        let state = self.state(class);
        (state.origin, state.is_sealed) = (Origin::Allocated, true);
        class
    }

    fn abandon(&mut self, mut class: Class) {
        self.state(class).origin = Origin::Abandoned;
        while let state = self.state(class)
            && state.origin == Origin::Abandoned
            && state.subclasses.is_empty()
            && let Some(superclass) = class.superclass()
        {
            // SAFETY: `create_hidden` made it, and it has neither an instance nor a subclass.
            unsafe { self.free(class) };
            class = superclass;
        }
    }
}
