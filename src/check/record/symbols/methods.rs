//! Which method a function is, which needs no symbols. It holds only addresses and names, so a class that is
//! disposed of does no harm.

use crate::check::record::stack::Stack;
use crate::class::ivars::{self, Ownership};
use crate::class::{methods, registry, selectors};
use crate::language::loader;
use crate::object::{Class, ClassFlags, SelectorKey};
use crate::sys::fork::Forkable;
use crate::sys::lock::Lock;
use crate::sys::table::{Map, new_map};
use arcrt_heap_graph::leaks::{DECODERS, is_in_family};
use smallvec::SmallVec;
use std::ffi::CStr;
use std::sync::Arc;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// `dealloc` or `.cxx_destruct`.
    Destroys,
    /// Its name promises the caller a reference.
    Creates,
    /// It takes no argument and returns an object, to which its name promises no reference.
    Gets,
    Other,
}

#[derive(Clone, Copy)]
pub struct Method {
    class: usize,
    pub selector: &'static CStr,
    pub role: Role,
}

struct Owner {
    name: Box<str>,
    is_metaclass: bool,
    /// It has ivars for objects, and ARC has declared nothing about them.
    has_manual_ivars: bool,
    /// Absent for a root class, which would make all classes relatives.
    superclass: Option<usize>,
}

pub struct Methods {
    /// How many were loaded. New code comes only with a new one.
    images: usize,
    by_function: Map<usize, SmallVec<[Method; 1]>>,
    /// The functions that implement each name, by its index.
    by_name: Map<usize, (&'static CStr, SmallVec<[usize; 1]>)>,
    owners: Map<usize, Owner>,
}

pub struct Index(Option<Arc<Methods>>);

impl Forkable for Index {}

pub static INDEX: Lock<Index> = Lock::new(Index(None));

fn role(name: &[u8], returns_object: bool) -> Role {
    let is_in = |family| str::from_utf8(name).is_ok_and(|name| is_in_family(name, family));
    match name {
        b"dealloc" | b".cxx_destruct" => Role::Destroys,
        _ if ["alloc", "new", "copy", "mutableCopy"].into_iter().any(is_in) => Role::Creates,
        _ if DECODERS.iter().any(|it| it.as_bytes() == name) => Role::Creates,
        _ if returns_object && !name.contains(&b':') && !is_in("init") => Role::Gets,
        _ => Role::Other,
    }
}

impl Methods {
    pub fn current() -> Arc<Self> {
        let images = loader::images::all().count();
        let known = INDEX.lock().0.clone().filter(|known| known.images == images);
        known.unwrap_or_else(|| {
            let mut methods =
                Self { images, by_function: new_map(), by_name: new_map(), owners: new_map() };
            registry::all_linked().into_iter().for_each(|class| methods.add(class));
            let methods = Arc::new(methods);
            INDEX.lock().0 = Some(methods.clone());
            methods
        })
    }

    fn add(&mut self, class: Class) {
        let superclass = class.superclass().filter(|it| it.superclass().is_some());
        let owner = Owner {
            name: class.to_string().into(),
            is_metaclass: class.has(ClassFlags::META),
            has_manual_ivars: ivars::own(class).any(|ivar| {
                ivar.ownership() == Ownership::Unknown && ivar.types().to_bytes().starts_with(b"@")
            }),
            superclass: superclass.map(|it| it.address()),
        };
        self.owners.insert(class.address(), owner);
        for method in methods::list(class) {
            let selector = selectors::name(method.selector());
            let role = role(selector.to_bytes(), method.types().to_bytes().starts_with(b"@"));
            let found = Method { class: class.address(), selector, role };
            self.by_function.entry(method.imp() as usize).or_default().push(found);
            let name = self.by_name.entry(selectors::key(method.selector()).index());
            name.or_insert((selector, SmallVec::new())).1.push(method.imp() as usize);
        }
    }

    /// The methods whose code begins at `function`. Several classes may share it.
    pub fn of(&self, function: usize) -> &[Method] {
        self.by_function.get(&function).map_or(&[], |methods| methods)
    }

    pub fn functions_named(&self, selector: SelectorKey) -> &[usize] {
        self.by_name.get(&selector.index()).map_or(&[], |(_, functions)| functions)
    }

    /// Absent if no class has such a method.
    pub fn spelling(&self, selector: SelectorKey) -> Option<&'static str> {
        self.by_name.get(&selector.index())?.0.to_str().ok()
    }

    pub fn has_manual_ivars(&self, method: Method) -> bool {
        self.owners[&method.class].has_manual_ivars
    }

    pub fn class_name(&self, method: Method) -> &str {
        &self.owners[&method.class].name
    }

    /// Such as `-[Ledger post:]`.
    pub fn name(&self, method: Method) -> String {
        let sign = if self.owners[&method.class].is_metaclass { '+' } else { '-' };
        format!("{sign}[{} {}]", self.class_name(method), method.selector.to_string_lossy())
    }

    /// Of the innermost frame.
    pub fn at(&self, stack: Stack) -> Option<Method> {
        self.of(stack.function()).first().copied()
    }

    /// The method that the innermost frame works for, perhaps through a few helper functions.
    pub fn behind(&self, stack: Stack) -> Option<Method> {
        const HELPERS: usize = 2;
        let callers = stack.outwards().take_while(|caller| caller.is_own() == stack.is_own());
        callers.take(HELPERS + 1).find_map(|caller| self.at(caller))
    }

    /// Whether they are of one class, or one's class inherits from the other's.
    pub fn are_related(&self, a: Method, b: Method) -> bool {
        // A class method has the metaclass, which shares only its name with the class.
        self.class_name(a) == self.class_name(b)
            || self.inherits(a.class, b.class)
            || self.inherits(b.class, a.class)
    }

    pub fn is_inherited_by(&self, method: Method, class: Class) -> bool {
        self.inherits(class.address(), method.class)
    }

    fn inherits(&self, heir: usize, base: usize) -> bool {
        std::iter::successors(Some(heir), |class| self.owners.get(class)?.superclass)
            .any(|class| class == base)
    }
}
