//! The classes of blocks.
//!
//! They are static data, with their flags in place, so that blocks can be counted before the
//! runtime starts. The three exported ones may really be elsewhere: in the executable, by a copy
//! relocation, or in another blocks runtime. Every use here goes through the exported symbol.

use super::copying;
use crate::class::{hierarchy, pairs};
use crate::memory::{autorelease, count};
use crate::object::block::{Block, BlockLayout};
use crate::object::{Class, ClassFlags, ClassLayout, Id, Imp};
use std::ffi::CStr;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

const SIZE: usize = size_of::<BlockLayout>();

/// Stands in for a Foundation's root class. The counting methods are here, and not in `_NSBlock`,
/// so that a Foundation can add its own there.
static ROOT: ClassLayout =
    ClassLayout::for_class(c"_NSBlockRoot", &ROOT_META, None, SIZE, ClassFlags::empty());
static ROOT_META: ClassLayout = ClassLayout::for_metaclass(c"_NSBlockRoot");

static BLOCK: ClassLayout =
    ClassLayout::for_class(c"_NSBlock", &BLOCK_META, Some(&ROOT), SIZE, ClassFlags::empty());
static BLOCK_META: ClassLayout = ClassLayout::for_metaclass(c"_NSBlock");

struct Kind {
    name: &'static CStr,
    flags: ClassFlags,
    metaclass: ClassLayout,
}

impl Kind {
    const fn new(name: &'static CStr, flags: ClassFlags) -> Self {
        Self { name, flags, metaclass: ClassLayout::for_metaclass(name) }
    }

    const fn class(&'static self) -> ClassLayout {
        ClassLayout::for_class(self.name, &self.metaclass, Some(&BLOCK), SIZE, self.flags)
    }
}

static STACK_KIND: Kind = Kind::new(c"_NSConcreteStackBlock", ClassFlags::PERMANENT_INSTANCES);
static GLOBAL_KIND: Kind = Kind::new(c"_NSConcreteGlobalBlock", ClassFlags::PERMANENT_INSTANCES);
static HEAP_KIND: Kind = Kind::new(c"_NSConcreteMallocBlock", ClassFlags::HEAP_BLOCK);

#[unsafe(export_name = "_NSConcreteStackBlock")]
static STACK: ClassLayout = STACK_KIND.class();
#[unsafe(export_name = "_NSConcreteGlobalBlock")]
static GLOBAL: ClassLayout = GLOBAL_KIND.class();
#[unsafe(export_name = "_NSConcreteMallocBlock")]
static HEAP: ClassLayout = HEAP_KIND.class();

fn concrete() -> [(&'static ClassLayout, &'static Kind); 3] {
    [(&STACK, &STACK_KIND), (&GLOBAL, &GLOBAL_KIND), (&HEAP, &HEAP_KIND)]
}

#[inline(always)]
pub fn heap() -> Class {
    Class::from_static(&HEAP)
}

#[inline(always)]
pub fn stack() -> Class {
    Class::from_static(&STACK)
}

/// Another blocks runtime's symbols are only zeroed space, large enough for a class.
pub(super) fn fill_blank_symbols() {
    for (symbol, kind) in concrete() {
        // Relaxed: this runs once, before anything of ours has looked at the classes.
        if symbol.name.load(Relaxed).is_null() {
            // SAFETY: as above, and every field is an atomic, which a shared reference may change.
            unsafe { std::ptr::from_ref(symbol).cast_mut().write(kind.class()) };
        }
    }
}

extern "C-unwind" fn copy(block: Block) -> Block {
    copying::copy(block)
}

extern "C-unwind" fn retain(block: Id) -> Id {
    count::retain(block)
}

extern "C-unwind" fn release(block: Id) {
    count::release(block);
}

extern "C-unwind" fn autorelease(block: Id) -> Id {
    autorelease::autorelease(block)
}

/// Gives the classes their methods, and enters their names.
pub fn register() {
    // SAFETY: each is a function that takes `self`, and may ignore the arguments after it.
    let [copy, retain, release, autorelease] =
        [copy as *const (), retain as _, release as _, autorelease as _]
            .map(|code| unsafe { std::mem::transmute::<*const (), Imp>(code) });
    let counting = [
        (c"retain", retain, c"@16@0:8"),
        (c"release", release, c"Vv16@0:8"),
        (c"autorelease", autorelease, c"@16@0:8"),
    ];
    pairs::define_static(Class::from_static(&ROOT), &counting, &[]);
    let copying = [(c"copy", copy, c"@16@0:8"), (c"copyWithZone:", copy, c"@24@0:8^{_NSZone=}16")];
    pairs::define_static(Class::from_static(&BLOCK), &copying, &[]);
    for (class, _) in concrete() {
        pairs::define_static(Class::from_static(class), &[], &[]);
    }
}

/// Puts the block classes under `superclass`. False if that has been done before.
pub fn adopt(superclass: Class) -> bool {
    static IS_ADOPTED: AtomicBool = AtomicBool::new(false);
    // Relaxed: it only picks the winner, and the class lock orders the change.
    let is_first = !IS_ADOPTED.swap(true, Relaxed);
    if is_first {
        hierarchy::set_superclass(Class::from_static(&BLOCK), superclass);
    }
    is_first
}
