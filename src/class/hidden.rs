//! The private subclass that holds one object's own methods.
//!
//! It shares its superclass's name and metaclass. A clone's hidden class inherits from its
//! prototype's.

use super::pairs::allocate_structure;
use super::table::{CLASSES, Origin};
use crate::object::{Class, ClassFlags};
use crate::sys::report::fatal;
use std::sync::atomic::Ordering::Relaxed;

pub fn create(superclass: Class) -> Class {
    let mut classes = CLASSES.lock();
    classes.link(superclass);
    let shared = ClassFlags::INITIALIZED | ClassFlags::PERMANENT_INSTANCES | ClassFlags::HEAP_BLOCK;
    let flags = superclass.flags() & shared | ClassFlags::HIDDEN | ClassFlags::REGISTERED;
    let Some(class) = allocate_structure(superclass.name().as_ptr(), flags, 0) else {
        fatal!("out of memory: could not give an instance of {superclass} methods of its own");
    };
    // Relaxed: nothing else can see the class yet.
    class.layout().isa.store(superclass.metaclass().as_ptr(), Relaxed);
    class.layout().superclass.store(superclass.as_ptr(), Relaxed);
    classes.link_one(class);
    classes.lay_out_ivars(class);
    let state = classes.state(class);
    (state.origin, state.is_sealed) = (Origin::Allocated, true);
    class
}

/// Call when the object that had this hidden class is done with it. Any other class is ignored.
pub fn dispose(mut class: Class) {
    if !class.has(ClassFlags::HIDDEN) {
        return;
    }
    let mut classes = CLASSES.lock();
    classes.state(class).origin = Origin::Abandoned;
    while let state = classes.state(class)
        && state.origin == Origin::Abandoned
        && state.subclasses.is_empty()
        && let Some(superclass) = class.superclass()
    {
        // SAFETY: `create` made it, and it has neither an instance nor a subclass.
        unsafe { classes.free(class) };
        class = superclass;
    }
}
