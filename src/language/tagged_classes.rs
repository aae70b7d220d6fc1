//! Registering the classes of Apple's tagged pointers.

use crate::class::{hierarchy, pairs};
use crate::object::{Class, ClassFlags, ClassLayout, tagged};
use std::ffi::CStr;

/// Stands in the slot that leads to the extended tags, where debuggers expect it.
static GATE: ClassLayout = ClassLayout::for_class(NAME, &GATE_META, None, 8, ClassFlags::empty());
static GATE_META: ClassLayout = ClassLayout::for_metaclass(NAME);
const NAME: &CStr = c"__NSUnrecognizedTaggedPointer";

pub fn register(tag: u16, class: Option<Class>) {
    let gate = Class::from_static(&GATE);
    if tag >= tagged::FIRST_EXTENDED_TAG && !gate.has(ClassFlags::REGISTERED) {
        pairs::define_static(gate, &[], &[]);
    }
    class.inspect(|&class| hierarchy::link(class));
    tagged::register(tag, class, gate);
}
