//! Methods of a single object, and clones that inherit them.

use crate::class::hidden;
use crate::memory::associations::{self, Policy};
use crate::memory::{instance, set_class};
use crate::object::isa::Isa;
use crate::object::{Class, ClassFlags, Id, Object};

/// Its address is the key under which a clone holds its prototype.
static PROTOTYPE: u8 = 0;

fn prototype_key() -> usize {
    (&raw const PROTOTYPE).addr()
}

/// An instance whose isa may change. That of a class may not, nor that of a block or a protocol.
fn instance_in(value: Id) -> Option<Object> {
    let is_fixed = |class: Class| {
        class.has(ClassFlags::META | ClassFlags::HEAP_BLOCK)
            || class.has(ClassFlags::PERMANENT_INSTANCES) && !class.has(ClassFlags::LISTED)
    };
    value.object().filter(|object| !is_fixed(object.class().visible()))
}

/// The class that holds the object's own methods. For a class object that is its metaclass.
pub fn private_class(value: Id) -> Option<Class> {
    let metaclass = || value.class().filter(|class| class.has(ClassFlags::META));
    instance_in(value).map(|object| adopt(object, None)).or_else(metaclass)
}

/// Gives the object a hidden class under `superclass`, or else under its present class.
fn adopt(object: Object, superclass: Option<Class>) -> Class {
    // GNUstep's key-value observing reads the word as a plain class pointer from now on.
    set_class::make_isa_raw(object);
    loop {
        let old = object.isa().load();
        let class = hidden::for_object(object, superclass.unwrap_or(old.class()));
        if object.isa().replace_finally(old, Isa::raw(class)).is_ok() {
            return class;
        }
    }
}

/// A new instance with zeroed ivars that inherits the prototype's present and future methods.
pub fn clone(prototype: Id) -> Id {
    let Some(original) = instance_in(prototype) else {
        return if prototype.is_tagged() { prototype } else { Id::NIL };
    };
    let Some(clone) = instance::create(original.class().visible(), 0) else { return Id::NIL };
    adopt(clone, Some(adopt(original, None)));
    associations::set(clone.id(), prototype_key(), prototype, Policy::SYSTEM_RETAIN, |value| value);
    clone.id()
}

pub fn prototype_of(value: Id) -> Id {
    associations::get(value, prototype_key())
}
