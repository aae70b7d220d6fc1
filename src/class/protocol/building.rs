//! Protocols made at run time.

use super::layout::{ListHeader, ProtocolLayout, ProtocolList};
use super::registry::{self, PROTOCOLS, Protocols};
use super::{Description, Kind, Protocol};
use crate::class::property::{Definition, Property};
use crate::class::selectors;
use crate::class::table::note_new_conformances;
use crate::object::Sel;
use std::ffi::CStr;
use std::fmt;
use std::ptr::NonNull;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// A protocol whose compiled lists are empty, followed by lists that can grow while they are read.
#[repr(C)]
pub(super) struct Built {
    layout: ProtocolLayout,
    /// Used under the protocols' lock, so it is relaxed.
    is_finished: AtomicBool,
    adopted: boxcar::Vec<Protocol>,
    methods: boxcar::Vec<(Kind, Description)>,
    properties: boxcar::Vec<(Kind, Definition)>,
}

/// This empty list of adopted protocols is what marks a [`Built`].
const MARK: ProtocolList = {
    static EMPTY: ListHeader = ListHeader::new(0);
    ProtocolList(NonNull::from_ref(&EMPTY))
};

impl Built {
    pub fn adopted(&self) -> impl Iterator<Item = Protocol> {
        self.adopted.iter().map(|(_, &protocol)| protocol)
    }

    pub fn methods(&self, kind: Kind) -> impl Iterator<Item = Description> {
        of_kind(&self.methods, kind).copied()
    }

    pub fn properties(&'static self, kind: Kind) -> impl Iterator<Item = Property> {
        of_kind(&self.properties, kind).map(Definition::property)
    }
}

fn of_kind<T>(members: &boxcar::Vec<(Kind, T)>, wanted: Kind) -> impl Iterator<Item = &T> {
    members.iter().filter_map(move |(_, (kind, member))| (*kind == wanted).then_some(member))
}

/// Why a protocol was left unchanged.
pub enum Refusal {
    Registered(Protocol),
    NameTaken(Protocol),
    Unregistered { adopter: Protocol, adopted: Protocol },
}

impl fmt::Display for Refusal {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Registered(protocol) => {
                write!(out, "protocol {protocol} is already registered, and cannot change")
            }
            Self::NameTaken(protocol) => {
                write!(out, "another protocol is already named {protocol}")
            }
            Self::Unregistered { adopter, adopted } => {
                write!(out, "protocol {adopter} cannot adopt {adopted} until that is registered")
            }
        }
    }
}

impl Protocol {
    /// A protocol that is open to additions until it is registered. Absent if the name is taken.
    pub fn allocate(name: &CStr) -> Option<Self> {
        if registry::look_up(name).is_some() {
            return None;
        }
        let built = Box::leak(Box::new(Built {
            layout: ProtocolLayout::new(Box::leak(name.into()), MARK),
            is_finished: AtomicBool::new(false),
            adopted: boxcar::Vec::new(),
            methods: boxcar::Vec::new(),
            properties: boxcar::Vec::new(),
        }));
        Some(Self(NonNull::from_mut(built).cast()))
    }

    pub(super) fn built(self) -> Option<&'static Built> {
        // SAFETY: only `allocate` uses the mark, and it returns a pointer to the whole `Built`.
        (self.layout().adopted == Some(MARK)).then(|| unsafe { self.0.cast().as_ref() })
    }

    /// Whether it can still change.
    pub(super) fn is_open(self) -> bool {
        self.built().is_some() && self.unfinished(&PROTOCOLS.lock()).is_ok()
    }

    /// Taking the table shows that its lock is held.
    fn unfinished(self, _: &Protocols) -> Result<&'static Built, Refusal> {
        let built = self.built().filter(|built| !built.is_finished.load(Relaxed));
        built.ok_or(Refusal::Registered(self))
    }

    pub fn register(self) -> Result<(), Refusal> {
        let mut protocols = PROTOCOLS.lock();
        let built = self.unfinished(&protocols)?;
        if protocols.enter(self).0 != self.0 {
            return Err(Refusal::NameTaken(self));
        }
        built.is_finished.store(true, Relaxed);
        Ok(())
    }

    pub fn add_method(self, name: Sel, types: Option<&CStr>, kind: Kind) -> Result<(), Refusal> {
        let selector = selectors::register(selectors::name(name), types.or(name.types()));
        let extended_types = selector.types().map_or(std::ptr::null(), CStr::as_ptr);
        let protocols = PROTOCOLS.lock();
        self.unfinished(&protocols)?.methods.push((kind, Description { selector, extended_types }));
        Ok(())
    }

    pub fn add_property(self, definition: Definition, kind: Kind) -> Result<(), Refusal> {
        let protocols = PROTOCOLS.lock();
        self.unfinished(&protocols)?.properties.push((kind, definition));
        note_new_conformances();
        Ok(())
    }

    pub fn adopt(self, adopted: Self) -> Result<(), Refusal> {
        let protocols = PROTOCOLS.lock();
        let built = self.unfinished(&protocols)?;
        // This also keeps a protocol from adopting itself, by however long a way.
        if adopted.unfinished(&protocols).is_ok() {
            return Err(Refusal::Unregistered { adopter: self, adopted });
        }
        built.adopted.push(adopted);
        note_new_conformances();
        Ok(())
    }
}
