//! The weak references to the objects of one side table.

use super::content::{Content, Handle};
use super::misuse;
use crate::memory::variable::Variable;
use crate::object::{Id, Object};
use crate::sys::inline_map::InlineMap;
use crate::sys::recent_map::RecentMap;
use crate::sys::stripes::Stripe;
use crate::sys::table::{Map, new_map, shrink_if_sparse};

struct Referrers {
    variables: InlineMap<(), 4>,
    /// Once made, it lasts until the object dies.
    handle: Option<Handle>,
}

pub struct WeakTable {
    /// No entry is empty.
    referrers: RecentMap<Object, Referrers>,
    handles: Map<Handle, Object>,
    handles_made: usize,
}

impl WeakTable {
    pub const fn new() -> Self {
        Self { referrers: RecentMap::new(), handles: new_map(), handles_made: 0 }
    }

    #[inline(always)]
    pub(super) fn register(&mut self, object: Object, variable: Variable) {
        if let Some(referrers) = self.referrers.get_mut(object) {
            referrers.variables.insert(variable.address(), ());
        } else {
            self.register_first(object, variable);
        }
    }

    /// For an object that has no entry.
    #[inline(always)]
    pub(super) fn register_first(&mut self, object: Object, variable: Variable) {
        let variables = InlineMap::with(variable.address(), ());
        self.referrers.add(object, Referrers { variables, handle: None });
    }

    #[inline(always)]
    pub(super) fn unregister(&mut self, object: Object, variable: Variable) {
        let mut was_known = false;
        self.referrers.retain_key(
            object,
            #[inline(always)]
            |referrers| {
                was_known = referrers.variables.remove(variable.address()).is_some();
                !referrers.variables.is_empty() || referrers.handle.is_some()
            },
        );
        if !was_known {
            misuse::unknown_variable(variable, object);
        }
    }

    pub(super) fn handle_for(&mut self, object: Object) -> Handle {
        let referrers = self.referrers.get_mut(object);
        if let Some(handle) = referrers.as_ref().and_then(|referrers| referrers.handle) {
            return handle;
        }
        self.handles_made += 1;
        let handle = Handle::new(Stripe::of(object.address()), self.handles_made);
        self.handles.insert(handle, object);
        match referrers {
            Some(referrers) => referrers.handle = Some(handle),
            None => {
                let variables = InlineMap::new();
                self.referrers.add(object, Referrers { variables, handle: Some(handle) });
            }
        }
        handle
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
        self.referrers.get(object).is_some()
    }

    #[inline(always)]
    pub(super) fn clear(&mut self, object: Object) {
        if !self.clear_if_simple(object) {
            self.clear_any(object);
        }
    }

    /// The commonest case for a short-lived object: one variable, in the newest entry.
    #[inline(always)]
    fn clear_if_simple(&mut self, object: Object) -> bool {
        self.referrers.remove_newest_if(object, |referrers| {
            let entry = referrers.variables.lone_entry().filter(|_| referrers.handle.is_none());
            // SAFETY: the program keeps a variable valid while it is registered.
            let variable = entry.map(|&(address, ())| unsafe { Variable::at(address) });
            variable.filter(|it| it.bits() == object.address()).map(|it| it.set(Id::NIL)).is_some()
        })
    }

    #[inline(never)]
    fn clear_any(&mut self, object: Object) {
        let Some(Referrers { variables, handle }) = self.referrers.remove(object) else {
            return;
        };
        variables.consume(|address, ()| {
            // SAFETY: the program keeps a variable valid while it is registered.
            let variable = unsafe { Variable::at(address) };
            match variable.bits() {
                0 => {}
                found if found == object.address() => variable.set(Id::NIL),
                found => misuse::overwritten_variable(variable, found, object),
            }
        });
        if let Some(handle) = handle {
            self.forget_handle(handle);
        }
    }

    #[inline(never)]
    fn forget_handle(&mut self, handle: Handle) {
        self.handles.remove(&handle);
        shrink_if_sparse(&mut self.handles);
    }

    /// Every registration, as the variable and the object that it should hold.
    pub(super) fn registrations(&self) -> impl Iterator<Item = (Variable, Object)> {
        self.referrers.iter().flat_map(|(object, referrers)| {
            // SAFETY: the program keeps a variable valid while it is registered.
            referrers.variables.iter().map(move |(at, ())| (unsafe { Variable::at(at) }, object))
        })
    }

    pub fn variables_of(&self, object: Object) -> impl Iterator<Item = usize> {
        let referrers = self.referrers.get(object).into_iter();
        referrers.flat_map(|referrers| referrers.variables.iter()).map(|(at, ())| at.get())
    }

    pub(super) fn has_variable(&mut self, object: Object, variable: Variable) -> bool {
        self.referrers
            .get_mut(object)
            .is_some_and(|it| it.variables.get_mut(variable.address()).is_some())
    }

    pub fn has_handle(&self, object: Object) -> bool {
        self.referrers.get(object).is_some_and(|referrers| referrers.handle.is_some())
    }
}
