//! How well an outstanding retain accounts for a pointer that no declaration explains.

use super::origin::{Origin, is_in_family};
use super::program::{Call, Class, Code, Ivar, IvarKind, Module, Program};
use crate::{EdgeName, Graph, Name, Node, NodeKind, StackId};
use foldhash::HashMap;
use std::rc::Rc;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    /// The holder takes references only through its own methods, and this was none of them.
    None,
    Possible,
    /// A method of the holder was close by on the stack.
    Near,
    /// The holder is of a kind that owns what it points to, whoever made the retain.
    Member,
    /// A method of the holder made it.
    Direct,
    /// The method that made it is the one for this very place.
    Named,
}

/// A kind of place in which an object keeps pointers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Field {
    pub class: Name,
    /// Empty for the bytes after the ivars.
    pub ivar: Name,
    /// The pointer is in the plain memory that the ivar leads to.
    pub is_in_memory: bool,
}

impl Field {
    pub fn new(holder: &Node, edge: EdgeName, is_in_memory: bool) -> Option<Self> {
        let ivar = match edge {
            EdgeName::Ivar(name) => name,
            EdgeName::Offset(_) => Name::EMPTY,
            _ => return None,
        };
        (holder.kind == NodeKind::Object).then_some(Self { class: holder.name, ivar, is_in_memory })
    }
}

/// Remembers its answers, since a large heap asks the same few questions.
pub struct Judge<'a> {
    pub program: &'a dyn Program,
    classes: HashMap<Name, Rc<Class>>,
    origins: HashMap<(StackId, Name, bool), Rc<Origin>>,
    fits: HashMap<(Field, StackId, Name, bool), Fit>,
}

impl<'a> Judge<'a> {
    pub fn new(program: &'a dyn Program) -> Self {
        let (classes, origins, fits) = Default::default();
        Self { program, classes, origins, fits }
    }

    pub fn class(&mut self, graph: &Graph, name: Name) -> Rc<Class> {
        self.classes
            .entry(name)
            .or_insert_with(|| self.program.class(graph.text(name)).into())
            .clone()
    }

    pub fn origin(&mut self, graph: &Graph, target: &Node, retain: StackId) -> Rc<Origin> {
        let (class, is_allocation) = (self.class(graph, target.name), retain == target.stack);
        let read = || Origin::new(self.program, self.program.calls(retain), is_allocation, &class);
        let key = (retain, target.name, is_allocation);
        self.origins.entry(key).or_insert_with(|| read().into()).clone()
    }

    pub fn fit(&mut self, graph: &Graph, field: Field, target: &Node, retain: StackId) -> Fit {
        let key = (field, retain, target.name, retain == target.stack);
        if let Some(&fit) = self.fits.get(&key) {
            return fit;
        }
        let name = graph.text(field.ivar);
        let ivar = self.program.ivar(graph.text(field.class), name).unwrap_or_default();
        let holder = self.class(graph, field.class);
        let module = match ivar.declarer.as_str() {
            "" => holder.module,
            declarer => self.program.class(declarer).module,
        };
        let is_storage = field.is_in_memory || ivar.kind != IvarKind::Object;
        let place =
            Place { program: self.program, holder: &holder, name, ivar, module, is_storage };
        let origin = self.origin(graph, target, retain);
        let fit = place.fit(&origin, &self.class(graph, target.name), field.is_in_memory);
        self.fits.insert(key, fit);
        fit
    }
}

struct Place<'a> {
    program: &'a dyn Program,
    holder: &'a Class,
    name: &'a str,
    ivar: Ivar,
    /// That of the class which declares the ivar.
    module: Module,
    /// It is anything but an ivar of an object type.
    is_storage: bool,
}

impl Place<'_> {
    fn fit(&self, origin: &Origin, target: &Class, is_in_memory: bool) -> Fit {
        let direct = origin.direct().iter().map(|call| self.fit_of_method(call, origin, target));
        let by_method = direct.max().unwrap_or(Fit::None).max(self.fit_of_helpers(origin));
        let is_near = origin.nearby_methods().any(|call| self.selector_of(call).is_some());
        let retains_elements = self.holder.collection().is_some_and(|it| it.always_retains);
        let is_library = self.module != Module::Own;
        let is_guarded = match self.ivar.kind {
            IvarKind::Context if !is_in_memory || self.holder.is_kind_of("NSValue") => false,
            _ => is_library || self.ivar.has_setter && !self.is_storage,
        };
        by_method.max(
            if self.ivar.kind == IvarKind::Member || retains_elements && self.is_storage {
                Fit::Member
            } else if is_near {
                Fit::Near
            } else if is_guarded && origin.is_own() && !target.may_count_itself {
                Fit::None
            } else {
                Fit::Possible
            },
        )
    }

    /// The call's selector, if it is a method that can reach this place.
    fn selector_of<'c>(&self, call: &'c Call) -> Option<&'c str> {
        let Code::Method { classes, selector } = &call.code else { return None };
        let lineage = &self.holder.lineage;
        let declarer = lineage.iter().position(|class| *class == self.ivar.declarer);
        let heirs = &lineage[..declarer.map_or(lineage.len().saturating_sub(1), |at| at + 1)];
        // A cluster's classes build each other's storage, and an instance may change its class.
        let is_sibling = |class: &String| {
            self.is_storage
                && self.module != Module::Own
                && self.holder.family().is_some()
                && self.program.class(class).family() == self.holder.family()
        };
        let is_plumbing = &**selector == "retain" || is_in_family(selector, "alloc");
        let can_reach = classes.iter().any(|class| heirs.contains(class) || is_sibling(class));
        (can_reach && !is_plumbing).then_some(selector)
    }

    fn fit_of_method(&self, call: &Call, origin: &Origin, target: &Class) -> Fit {
        let (Some(selector), Code::Method { classes, .. }) = (self.selector_of(call), &call.code)
        else {
            return Fit::None;
        };
        let is_in = |family| is_in_family(selector, family);
        let is_taker = origin.taker().is_some_and(|taker| std::ptr::eq(taker, call));
        let may_be_receiver = classes.iter().any(|class| target.is_kind_of(class));
        if !is_taker && may_be_receiver && !is_in("init") && (origin.is_allocation || is_in("new"))
        {
            // It is the target's own `new` or `copy`.
            return Fit::Near;
        }
        let plain = |text: &str| text.replace(['_', ':'], "").to_lowercase();
        let (words, ivar) = (plain(selector), plain(self.name));
        let stores = ["set", "init", "add"].into_iter().any(is_in);
        let is_named = !ivar.is_empty()
            && (stores && words.contains(&ivar) || origin.is_allocation && words == ivar);
        if is_named || self.is_storage && self.module != Module::Own && call.module == self.module {
            return Fit::Named;
        }
        let may_retain_self = may_be_receiver && !origin.is_allocation && !selector.contains(':');
        let is_declarers = classes.contains(&self.ivar.declarer);
        let bypasses_setter = self.ivar.has_setter && (may_retain_self || !is_declarers);
        if bypasses_setter { Fit::Near } else { Fit::Direct }
    }

    /// For a retain in a function, such as `NSMapInsert` or one of `std::vector`'s.
    fn fit_of_helpers(&self, origin: &Origin) -> Fit {
        let is_helper = |call: &Call| call.code == Code::Function && call.module == self.module;
        if !origin.taker().is_some_and(is_helper) {
            return Fit::None;
        }
        let caller = origin.first_beyond_helpers(self.module);
        let is_for_holder = caller.is_some_and(|call| self.selector_of(call).is_some());
        match (self.module, self.is_storage, is_for_holder) {
            (Module::Library(_), true, true) => Fit::Named,
            (Module::Library(_), true, false) if self.holder.collection().is_some() => Fit::Direct,
            (_, _, true) if !origin.is_allocation => Fit::Member,
            _ => Fit::None,
        }
    }
}
