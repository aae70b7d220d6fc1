//! The weak references to the objects of one side table.

use super::content::{Content, Handle};
use super::misuse;
use crate::memory::variable::Variable;
use crate::object::{Id, Object};
use crate::sys::inline_map::{InlineMap, Key};
use crate::sys::kernel;
use crate::sys::stripes::Stripe;
use crate::sys::table::{Anchored, Lazy, LazyMap, StripeHasher, is_sparse, shrink_if_sparse};
use hashbrown::hash_table::{Entry, HashTable};
use std::hash::{BuildHasher, BuildHasherDefault};

// The key comes first; see `WeakTable`.
#[repr(C)]
struct Referrers {
    object: Object,
    variables: InlineMap<(), 4>,
    /// Once made, it lasts until the object dies.
    handle: Option<Handle>,
    /// The table's, when this entry was made.
    generation: usize,
}

impl Referrers {
    /// Clears the commonest kind, which owns no memory: one variable, which holds the object.
    #[inline(always)]
    fn clear_if_simple(&self, generation: usize) -> bool {
        if self.handle.is_none()
            && self.generation == generation
            && let Some(&(address, ())) = self.variables.lone_entry()
            // SAFETY: the program keeps a variable valid while it is registered.
            && let variable = unsafe { Variable::at(address) }
            && variable.bits() == self.object.address()
        {
            variable.set(Id::NIL);
            return true;
        }
        false
    }

    #[inline(always)]
    fn is_empty(&self) -> bool {
        self.variables.is_empty() && self.handle.is_none()
    }

    fn hash(&self) -> u64 {
        hash(self.object)
    }
}

#[inline(always)]
fn hash(object: Object) -> u64 {
    BuildHasherDefault::<StripeHasher>::new().hash_one(object)
}

// In this order, so that the hash table and the key of `first` lie close to the lock.
#[repr(C)]
pub struct WeakTable {
    /// No entry is empty. Unlike a map, a `HashTable` lets a new one be built in its place.
    referrers: Lazy<HashTable<Referrers, Anchored>>,
    /// The entry of a stripe with few objects needs no hashing. An `InlineMap` would do the same, but
    /// is a fifth slower for a program with many: it searches twice to remove, and frees its table.
    first: Option<Referrers>,
    /// Counts the forks that left threads behind.
    generation: usize,
    handles: LazyMap<Handle, Object>,
    handles_made: usize,
}

impl WeakTable {
    pub const fn new() -> Self {
        Self {
            first: None,
            referrers: Lazy::new(),
            generation: 0,
            handles: Lazy::new(),
            handles_made: 0,
        }
    }

    /// From now on, a variable of an object that has an entry may be in memory that is gone.
    pub fn note_lost_threads(&mut self) {
        self.generation += 1;
    }

    #[inline(always)]
    fn get(&self, object: Object) -> Option<&Referrers> {
        let is_its = |it: &Referrers| it.object == object;
        match &self.first {
            Some(first) if is_its(first) => Some(first),
            _ => self.referrers.if_made()?.find(hash(object), is_its),
        }
    }

    #[inline(always)]
    fn get_or_add(&mut self, object: Object) -> &mut Referrers {
        let (variables, generation) = (InlineMap::new(), self.generation);
        let is_its = |it: &Referrers| it.object == object;
        if let Some(first) = self.first.as_mut().filter(|first| is_its(first)) {
            return first;
        }
        match self.referrers.to_mut().entry(hash(object), is_its, Referrers::hash) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(place) => {
                place.insert(Referrers { object, variables, handle: None, generation }).into_mut()
            }
        }
    }

    #[inline(always)]
    fn shrink_if_sparse(&mut self) {
        let referrers = self.referrers.to_mut();
        if is_sparse(referrers.len(), referrers.num_buckets()) {
            std::hint::cold_path();
            referrers.shrink_to(referrers.len() * 2, Referrers::hash);
        }
    }

    #[inline(never)]
    pub(super) fn register(&mut self, object: Object, variable: Variable) {
        self.get_or_add(object).variables.insert(variable.address(), ());
    }

    /// For an object that has no entry.
    #[inline(always)]
    pub(super) fn register_first(&mut self, object: Object, variable: Variable) {
        debug_assert!(!self.knows(object));
        let variables = InlineMap::with(variable.address(), ());
        let new = Referrers { object, variables, handle: None, generation: self.generation };
        if self.first.is_none() {
            self.first = Some(new);
        } else if let Entry::Vacant(place) =
            self.referrers.to_mut().entry(hash(object), |_| false, Referrers::hash)
        {
            place.insert(new);
        }
    }

    #[inline(always)]
    pub(super) fn unregister(&mut self, object: Object, variable: Variable) {
        if let Some(first) = &mut self.first
            && first.object == object
            && first.variables.remove(variable.address()).is_some()
        {
            self.first.take_if(|first| first.is_empty());
        } else if let Ok(mut entry) =
            self.referrers.to_mut().find_entry(hash(object), |it| it.object == object)
            && entry.get_mut().variables.remove(variable.address()).is_some()
        {
            if entry.get().is_empty() {
                entry.remove();
                self.shrink_if_sparse();
            }
        } else {
            misuse::unknown_variable(variable, object);
        }
    }

    #[inline(never)]
    pub(super) fn handle_for(&mut self, object: Object) -> Handle {
        if let Some(handle) = self.get_or_add(object).handle {
            return handle;
        }
        self.handles_made += 1;
        let handle = Handle::new(Stripe::of(object.address()), self.handles_made);
        self.handles.to_mut().insert(handle, object);
        *self.get_or_add(object).handle.insert(handle)
    }

    /// Ends the registration of each chosen variable, which holds a handle from now on.
    pub(super) fn give_handles_to(&mut self, is_chosen: impl Fn(Variable) -> bool) {
        let chosen: Vec<_> = self.registrations().filter(|&(it, _)| is_chosen(it)).collect();
        for (variable, object) in chosen {
            if variable.bits() == object.address() {
                Content::Handle(self.handle_for(object)).write(variable);
            }
            self.unregister(object, variable);
        }
    }

    pub(super) fn resolve(&self, handle: Handle) -> Option<Object> {
        self.handles.get(&handle).copied()
    }

    pub(super) fn knows(&self, object: Object) -> bool {
        self.get(object).is_some()
    }

    #[inline(always)]
    pub(super) fn clear(&mut self, object: Object) {
        if let Some(first) = self.first.as_ref().filter(|first| first.object == object) {
            if first.clear_if_simple(self.generation) {
                std::mem::forget(self.first.take());
            } else if let Some(first) = self.first.take() {
                self.clear_any(first);
            }
            return;
        }
        // Every object with a raw isa comes here when it dies, mostly in vain.
        if self.referrers.if_made().is_none_or(HashTable::is_empty) {
            return;
        }
        let Ok(entry) = self.referrers.to_mut().find_entry(hash(object), |it| it.object == object)
        else {
            return;
        };
        if entry.get().clear_if_simple(self.generation) {
            std::mem::forget(entry.remove());
        } else {
            std::hint::cold_path();
            let (referrers, _) = entry.remove();
            self.clear_any(referrers);
        }
        self.shrink_if_sparse();
    }

    #[inline(never)]
    fn clear_any(&mut self, Referrers { object, variables, handle, generation }: Referrers) {
        variables.consume(|address, ()| {
            if generation != self.generation && is_lost(address, object) {
                return;
            }
            // SAFETY: the program keeps a variable valid while it is registered.
            let variable = unsafe { Variable::at(address) };
            match variable.bits() {
                0 => {}
                found if found == object.address() => variable.set(Id::NIL),
                found => misuse::overwritten_variable(variable, found, object),
            }
        });
        if let Some(handle) = handle {
            self.handles.to_mut().remove(&handle);
            shrink_if_sparse(self.handles.to_mut());
        }
    }

    /// Every registration, as the variable and the object that it should hold.
    pub(super) fn registrations(&self) -> impl Iterator<Item = (Variable, Object)> {
        let rest = self.referrers.if_made().map(HashTable::iter).unwrap_or_default();
        self.first.iter().chain(rest).flat_map(|referrers| {
            let object = referrers.object;
            // SAFETY: the program keeps a variable valid while it is registered.
            referrers.variables.iter().map(move |(at, ())| (unsafe { Variable::at(at) }, object))
        })
    }

    pub fn variables_of(&self, object: Object) -> impl Iterator<Item = usize> {
        let referrers = self.get(object).into_iter();
        referrers.flat_map(|referrers| referrers.variables.iter()).map(|(at, ())| at.get())
    }

    pub(super) fn has_variable(&mut self, object: Object, variable: Variable) -> bool {
        self.knows(object)
            && self.get_or_add(object).variables.get_mut(variable.address()).is_some()
    }

    pub fn has_handle(&self, object: Object) -> bool {
        self.get(object).is_some_and(|referrers| referrers.handle.is_some())
    }
}

/// Whether the variable's memory has been unmapped or reused since a fork. `thread_stacks` cannot know of
/// every variable that belonged to a thread which was left behind.
#[cold]
fn is_lost(address: Key, object: Object) -> bool {
    // SAFETY: the kernel has just read it.
    !kernel::can_read(address.get()) || unsafe { Variable::at(address) }.bits() != object.address()
}
