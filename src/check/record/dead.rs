//! The classes that mark memory as a dead object's. They have no methods.

use crate::class::hierarchy;
use crate::dispatch::initialize;
use crate::object::isa::Isa;
use crate::object::{Class, ClassFlags, ClassLayout, Object};

const fn class_of_the_dead(metaclass: &'static ClassLayout, flags: ClassFlags) -> ClassLayout {
    ClassLayout::for_class(c"_ArcrtZombie", metaclass, None, size_of::<Isa>(), flags)
}

static METACLASSES: [ClassLayout; 2] = [const { ClassLayout::for_metaclass(c"_ArcrtZombie") }; _];
pub static OBJECT: ClassLayout =
    class_of_the_dead(&METACLASSES[0], ClassFlags::PERMANENT_INSTANCES);
/// It keeps the flag by which `Block_copy` and `Block_release` know to count it.
pub static BLOCK: ClassLayout = class_of_the_dead(&METACLASSES[1], ClassFlags::HEAP_BLOCK);

pub fn prepare() {
    for class in [&OBJECT, &BLOCK].map(Class::from_static) {
        hierarchy::link(class);
        initialize::ensure(class);
    }
}

#[inline(always)]
pub fn is_dead(object: Object) -> bool {
    let class = object.class();
    class == Class::from_static(&OBJECT) || class == Class::from_static(&BLOCK)
}
