//! The class lock, and what the runtime keeps about each class beside the compiler's structure.

use super::cache::{Cache, CacheWords};
use super::method_list::Method;
use super::property::Property;
use crate::object::{Class, ClassFlags, Imp, Object};
use crate::sys::fork::Forkable;
use crate::sys::lock::Lock;
use crate::sys::table::{Map, new_map};
use smallvec::SmallVec;
use std::cell::UnsafeCell;
use std::ffi::{CStr, CString};
use std::ptr::NonNull;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU32};

/// Guards the hierarchy, changes to the method lists, and every [`State`].
pub static CLASSES: Lock<Classes> = Lock::new(Classes {
    names: new_map(),
    aliases: new_map(),
    roots: Vec::new(),
    hidden: new_map(),
    universal_flags: ClassFlags::empty(),
    method_owners: new_map(),
});

pub struct Classes {
    /// Each key borrows its class's name, and is removed before the class is freed.
    pub(super) names: Map<&'static [u8], Class>,
    pub(super) aliases: Map<CString, Class>,
    roots: Vec<Class>,
    /// The hidden classes that each object owns.
    pub(super) hidden: Map<Object, SmallVec<[Class; 1]>>,
    pub(super) universal_flags: ClassFlags,
    /// The class of each method whose replacement calls for more than a flush; see `flags`.
    pub(super) method_owners: Map<Method, Class>,
}

impl Forkable for Classes {}

/// What `ClassLayout::extras` points to.
#[derive(Default)]
#[repr(C)]
struct Extras {
    caches: Caches,
    state: UnsafeCell<State>,
}

/// A class's caches other than the send cache. They are written under the gate.
#[derive(Default)]
pub(super) struct Caches {
    /// Name to `Memo`. Unlike the send cache it may be filled before `+initialize`.
    pub memos: CacheWords,
    /// Name to the class's own method, if it has too many to scan. Read under the gate too.
    pub index: CacheWords,
    pub is_indexed: AtomicBool,
    /// See `protocol::adoption::cached_fact`.
    pub conformances: CacheWords,
}

#[derive(Clone, Copy, PartialEq, Default)]
pub(super) enum Origin {
    /// In an image's storage, and never freed.
    #[default]
    Static,
    /// Allocated, and still open to new ivars.
    UnderConstruction,
    Allocated,
    /// A hidden class whose object has died. It goes with its last subclass.
    Abandoned,
}

#[derive(Default)]
pub(super) struct State {
    pub origin: Origin,
    /// If the structure came from `mmap` and not from `malloc`, its size.
    pub mapped_size: usize,
    /// For a metaclass, its class.
    pub instance: Option<Class>,
    pub subclasses: Vec<Class>,
    /// Where its superclass lists it.
    position: usize,
    /// Flags that subclasses get, beyond those that are always inherited.
    pub bequeathed: Option<ClassFlags>,
    /// Its methods have been judged, so any further override counts as a late one.
    pub is_sealed: bool,
    /// Its own `+load`, which a category's would hide.
    pub load: Option<Imp>,
    /// Where the last ivar ends. A subclass may use the padding after it.
    pub ivars_end: usize,
    /// See `ivar_placement::Extent`.
    pub compiled_size: usize,
    /// The names of the ivars that have been added, while it is under construction.
    pub ivar_names: Option<Box<Map<CString, ()>>>,
    /// Its own properties by name, once the program has added or replaced one.
    pub property_index: Option<Box<Map<&'static CStr, Property>>>,
    /// The names of the protocols that it adopts, directly or not, if it has too many to scan.
    pub protocol_names: Option<Box<Map<&'static CStr, ()>>>,
    /// Its strong and weak ivar layouts, once they have been set or asked for.
    pub ivar_layouts: [Option<NonNull<u8>>; 2],
    possessions: Vec<Possession>,
}

/// A heap value that others point into, freed with its class.
struct Possession(NonNull<dyn Send>);

impl Drop for Possession {
    fn drop(&mut self) {
        // SAFETY: `Classes::keep` leaked the box, and the class that used it is going.
        drop(unsafe { Box::from_raw(self.0.as_ptr()) });
    }
}

/// The cache that message sends read: selector to implementation.
#[inline(always)]
pub fn send_cache(class: &Class) -> Cache<'_> {
    Cache { table: &class.layout().cache, mask: &class.layout().cache_mask }
}

/// Counts the changes that bear on a class's protocols, or on what those declare.
static CONFORMANCE_ERA: AtomicU32 = AtomicU32::new(0);

#[inline(always)]
pub(super) fn conformance_era() -> u32 {
    // Acquire: pairs with `note_new_conformances`.
    CONFORMANCE_ERA.load(Acquire)
}

/// Call after the change.
pub(super) fn note_new_conformances() {
    // Release: pairs with `conformance_era`.
    CONFORMANCE_ERA.fetch_add(1, Release);
}

/// Present for every class that is linked.
#[inline(always)]
pub(super) fn caches(class: &Class) -> Option<&Caches> {
    // Acquire: pairs with `Classes::state`.
    // SAFETY: the word is null, or points to extras that live as long as the class.
    Some(&unsafe { class.layout().extras.load(Acquire).cast::<Extras>().as_ref() }?.caches)
}

impl Classes {
    pub(super) fn state(&mut self, class: Class) -> &mut State {
        #[cold]
        #[inline(never)]
        fn new_extras() -> *mut Extras {
            Box::into_raw(Box::default())
        }
        let word = &class.layout().extras;
        // Relaxed: it is written only under this lock.
        if word.load(Relaxed).is_null() {
            // Release: pairs with `caches`.
            word.store(new_extras().cast(), Release);
        }
        // SAFETY: the extras live as long as the class, and `&mut self` stands for the lock.
        unsafe { &mut *(*word.load(Relaxed).cast::<Extras>()).state.get() }
    }

    /// Frees the class's state and possessions.
    ///
    /// # Safety
    /// Nothing may use the class again.
    pub(super) unsafe fn drop_state(&mut self, class: Class) {
        self.state(class);
        // SAFETY: `state` has made the box, and the caller says that this is its last use.
        drop(unsafe { Box::from_raw(class.layout().extras.load(Relaxed).cast::<Extras>()) });
    }

    /// Gives `value` an address that holds until the class is disposed of.
    pub fn keep<T: Send + 'static>(&mut self, class: Class, value: T) -> NonNull<T> {
        let kept = NonNull::from(Box::leak(Box::new(value)));
        self.state(class).possessions.push(Possession(kept));
        kept
    }

    fn siblings(&mut self, class: Class) -> &mut Vec<Class> {
        match class.superclass() {
            Some(superclass) => &mut self.state(superclass).subclasses,
            None => &mut self.roots,
        }
    }

    pub(super) fn attach_to_superclass(&mut self, class: Class) {
        self.state(class).position = self.siblings(class).len();
        self.siblings(class).push(class);
    }

    pub(super) fn detach_from_superclass(&mut self, class: Class) {
        let position = self.state(class).position;
        let siblings = self.siblings(class);
        siblings.swap_remove(position);
        if let Some(&moved) = siblings.get(position) {
            self.state(moved).position = position;
        }
    }

    /// Visits `top` and all that inherit from it, superclasses first. Below a root class that
    /// includes the metaclasses.
    pub(super) fn visit_subtree(&mut self, top: Class, mut visit: impl FnMut(&mut Self, Class)) {
        let mut stack = SmallVec::<[Class; 16]>::from_slice(&[top]);
        while let Some(class) = stack.pop() {
            visit(self, class);
            stack.extend_from_slice(&self.state(class).subclasses);
        }
    }

    pub(super) fn visit_all(&mut self, mut visit: impl FnMut(&mut Self, Class)) {
        for root in self.roots.clone() {
            self.visit_subtree(root, &mut visit);
        }
    }
}
