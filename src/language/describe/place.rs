//! Where an address lies, and whether an object can be there. A pointer typed into a debugger is
//! often stale, so this is the one place where the runtime does not take it on trust.

use crate::object::isa::{CLASS_MASK, MAGIC_MASK, MAGIC_VALUE};
use crate::object::{ClassFlags, ClassLayout, Object};
use crate::sys::maps::{self, Mapping};
use crate::sys::{image, stack};
use std::mem::offset_of;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// The readable mappings of the process.
pub struct AddressSpace(Vec<Mapping>);

impl AddressSpace {
    /// Without /proc, every address counts as readable.
    pub fn read() -> Self {
        let everything = Mapping { range: 1..usize::MAX, is_readable: true, name: "".into() };
        let mut mappings = maps::read().unwrap_or(vec![everything]);
        mappings.retain(|mapping| mapping.is_readable);
        Self(mappings)
    }

    fn mapping_at(&self, address: usize) -> Option<&Mapping> {
        self.0.iter().find(|mapping| mapping.range.contains(&address))
    }

    /// `address` must be 8-aligned.
    fn word_at(&self, address: usize) -> Option<usize> {
        self.mapping_at(address)?;
        // SAFETY: the word is aligned, and was readable a moment ago.
        // Relaxed: it is only looked at.
        Some(unsafe { &*std::ptr::with_exposed_provenance::<AtomicUsize>(address) }.load(Relaxed))
    }

    /// Why `address`, which is 8-aligned, cannot hold an object.
    pub fn flaw_in(&self, address: usize) -> Option<String> {
        let Some(word) = self.word_at(address) else {
            return Some("the address cannot be read".into());
        };
        let is_isa = word & MAGIC_MASK == MAGIC_VALUE || word & !CLASS_MASK == 0;
        (!is_isa || !self.holds_class(word & CLASS_MASK))
            .then(|| format!("its first word, {word:#x}, leads to no class. Has it been freed?"))
    }

    /// From a class, two isa pointers lead to a root metaclass, which is its own class.
    fn holds_class(&self, address: usize) -> bool {
        let isa = |class: usize| self.word_at(class).filter(|word| word & !CLASS_MASK == 0);
        let is_meta = |class: usize| {
            let info = self.word_at(class + offset_of!(ClassLayout, info));
            info.is_some_and(|info| ClassFlags::from_bits_retain(info).contains(ClassFlags::META))
        };
        isa(address)
            .filter(|&meta| is_meta(meta))
            .and_then(isa)
            .is_some_and(|root| isa(root) == Some(root))
    }

    pub fn place_of(&self, object: Object) -> &'static str {
        let address = object.address();
        let is_static = image::with_containing(address, |_| Some(())).is_some();
        // Nothing tells the stacks of other threads from memory that `malloc` has mapped.
        let is_on_stack = object.class().name() == c"_NSConcreteStackBlock"
            || stack::bounds().is_some_and(|stack| stack.contains(&address))
            || self.mapping_at(address).is_some_and(|mapping| mapping.name == *"[stack]");
        match (is_on_stack, is_static) {
            (true, _) => "on the stack",
            (_, true) => "in static data",
            _ => "on the heap",
        }
    }
}
