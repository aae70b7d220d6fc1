//! Protocols.
//!
//! Every image has its own copy of each protocol that it uses, so protocols are compared by name.
//! The program is only ever given the first copy that the runtime saw: see [`registry`].

pub mod adoption;
mod building;
mod layout;
pub mod properties;
pub mod registry;

pub use building::Refusal;
pub use layout::{Description, ProtocolLayout, ProtocolList};

use super::property::Property;
use super::selectors;
use crate::object::{Class, ClassFlags, ClassLayout, Name, Object, Sel, abi};
use crate::sys::inline_map::InlineMap;
use smallvec::SmallVec;
use std::ffi::CStr;
use std::fmt;
use std::ptr::NonNull;

static ROOT_META: ClassLayout = ClassLayout::for_metaclass(c"Object");
pub static ROOT: ClassLayout =
    ClassLayout::for_class(c"Object", &ROOT_META, None, size_of::<Class>(), ClassFlags::empty());
static PROTOCOL_META: ClassLayout = ClassLayout::for_metaclass(c"Protocol");
static PROTOCOL: ClassLayout = ClassLayout::for_class(
    c"Protocol",
    &PROTOCOL_META,
    Some(&ROOT),
    size_of::<ProtocolLayout>(),
    ClassFlags::PERMANENT_INSTANCES,
);

/// `Object`, the superclass of `Protocol`.
pub const ROOT_CLASS: Class = Class::from_static(&ROOT);
pub const PROTOCOL_CLASS: Class = Class::from_static(&PROTOCOL);

/// Which of a protocol's four sets of methods, or of properties.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Kind {
    pub is_required: bool,
    pub is_instance: bool,
}

/// A protocol, which lives as long as the process.
#[derive(Clone, Copy, Debug)]
#[repr(transparent)]
pub struct Protocol(NonNull<ProtocolLayout>);

// SAFETY: it is a shared reference to a `Sync` value.
unsafe impl Send for Protocol {}
// SAFETY: as above.
unsafe impl Sync for Protocol {}

impl Protocol {
    /// # Safety
    /// `layout` must be null, or keep this type's promise.
    pub unsafe fn from_ptr(layout: *mut ProtocolLayout) -> Option<Self> {
        NonNull::new(layout).map(Self)
    }

    pub fn as_ptr(self) -> *mut ProtocolLayout {
        self.0.as_ptr()
    }

    pub fn from_object(object: Object) -> Option<Self> {
        (object.class().visible() == PROTOCOL_CLASS).then(|| Self(object.memory().cast()))
    }

    pub fn name(self) -> &'static CStr {
        // SAFETY: the name is terminated, and lives as long as the protocol.
        unsafe { CStr::from_ptr(self.layout().name) }
    }

    pub fn is_equal(self, other: Self) -> bool {
        // SAFETY: both names are terminated.
        unsafe { Name::from_ptr(self.layout().name) == Name::from_ptr(other.layout().name) }
    }

    /// Those that it adopts directly, which may be any image's copies.
    pub fn adopted(self) -> impl Iterator<Item = Self> {
        let compiled = self.layout().adopted.into_iter().flat_map(ProtocolList::protocols);
        compiled.chain(self.built().into_iter().flat_map(|built| built.adopted()))
    }

    pub fn own_methods(self, kind: Kind) -> impl Iterator<Item = Description> {
        let built = self.built().into_iter().flat_map(move |built| built.methods(kind));
        self.compiled_methods(kind).chain(built)
    }

    pub fn own_properties(self, kind: Kind) -> impl Iterator<Item = Property> {
        let built = self.built().into_iter().flat_map(move |built| built.properties(kind));
        self.compiled_properties(kind).chain(built)
    }

    pub fn conforms_to(self, other: Self) -> bool {
        self.search(|protocol| protocol.is_equal(other).then_some(())).is_some()
    }

    /// Searches the protocols that it adopts too, except on GCC's ABI.
    pub fn find_method(self, selector: Sel, kind: Kind) -> Option<Description> {
        let is_it = |method: &Description| selectors::have_same_name(method.selector, selector);
        if abi::is_gcc() {
            return self.own_methods(kind).find(is_it);
        }
        self.search(|protocol| protocol.own_methods(kind).find(is_it))
    }

    /// Searches the protocols that it adopts too.
    pub fn find_property(self, name: Name, kind: Kind) -> Option<Property> {
        self.search(|protocol| protocol.own_properties(kind).find(|it| it.has_name(name)))
    }

    /// The first answer of `ask` about this protocol and those that it adopts, depth first.
    #[inline(always)]
    fn search<T>(self, ask: impl Fn(Self) -> Option<T> + Copy) -> Option<T> {
        /// Plain recursion is quickest, but takes every path to a protocol.
        const MOST_STEPS: usize = 64;
        fn below<T>(
            top: Protocol,
            ask: impl Fn(Protocol) -> Option<T> + Copy,
            steps: &mut usize,
        ) -> Option<T> {
            top.adopted().find_map(|next| {
                *steps += 1;
                let may_go_on = *steps <= MOST_STEPS;
                may_go_on.then(|| ask(next).or_else(|| below(next, ask, steps)))?
            })
        }
        #[cold]
        #[inline(never)]
        fn each_once<T>(top: Protocol, ask: impl Fn(Protocol) -> Option<T>) -> Option<T> {
            with_adopted([top]).find_map(ask)
        }
        let mut steps = 0;
        let found = ask(self).or_else(|| below(self, ask, &mut steps));
        found.or_else(|| (steps > MOST_STEPS).then(|| each_once(self, ask))?)
    }
}

/// `roots` and all that they adopt, depth first. One that many paths lead to is expanded once.
fn with_adopted(roots: impl IntoIterator<Item = Protocol>) -> impl Iterator<Item = Protocol> {
    // One copy serves every kind of `roots`.
    #[inline(never)]
    fn expand(
        protocol: Protocol,
        pending: &mut SmallVec<[Protocol; 8]>,
        expanded: &mut InlineMap<(), 8>,
    ) {
        if expanded.get_mut(protocol.0.addr()).is_none() {
            let before = pending.len();
            pending.extend(protocol.adopted());
            pending[before..].reverse();
            if pending.len() > before {
                expanded.add(protocol.0.addr(), ());
            }
        }
    }
    let mut roots = roots.into_iter();
    let (mut pending, mut expanded) = (SmallVec::new(), InlineMap::new());
    std::iter::from_fn(move || {
        let protocol = pending.pop().or_else(|| roots.next())?;
        expand(protocol, &mut pending, &mut expanded);
        Some(protocol)
    })
}

impl fmt::Display for Protocol {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.name().to_string_lossy().fmt(out)
    }
}
