//! Protocols by name. The first copy of each that the runtime sees stands for all the others.

use super::{Protocol, ProtocolLayout};
use crate::sys::fork::Forkable;
use crate::sys::lock::Lock;
use crate::sys::table::{Map, new_map};
use std::ffi::CStr;
use std::ptr::NonNull;
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::{Relaxed, Release};

/// It also orders the changes to protocols under construction.
pub static PROTOCOLS: Lock<Protocols> = Lock::new(Protocols(new_map()));

pub struct Protocols(Map<&'static CStr, Protocol>);

impl Forkable for Protocols {}

impl Protocols {
    /// Returns the holder of the protocol's name, which is the protocol itself if that was free.
    pub(super) fn enter(&mut self, protocol: Protocol) -> Protocol {
        *self.0.entry(protocol.name()).or_insert(protocol)
    }

    /// A compiled protocol is registered on sight, since its own image may not be loaded yet.
    fn canonical(&mut self, protocol: Protocol) -> Protocol {
        if protocol.built().is_some() {
            return protocol;
        }
        protocol.layout().set_class();
        self.enter(protocol)
    }
}

/// The cell that `@protocol(...)` reads. It is null in a placeholder.
#[repr(transparent)]
pub struct Reference(AtomicPtr<ProtocolLayout>);

/// Registers an image's protocols, and points its references at the registered copies.
pub fn load(definitions: &'static [ProtocolLayout], references: &[Reference]) {
    let mut protocols = PROTOCOLS.lock();
    // References come first. If the program's symbols interpose a library's, its code already
    // reads the program's cell, and that copy should be the one that lasts.
    for Reference(cell) in references {
        // Relaxed: only the dynamic linker and this lock's holders write it.
        if let Some(protocol) = NonNull::new(cell.load(Relaxed)) {
            // Release: pairs with the plain load in the image's code, and publishes the isa.
            cell.store(protocols.canonical(Protocol(protocol)).0.as_ptr(), Release);
        }
    }
    for protocol in definitions.iter().filter_map(ProtocolLayout::protocol) {
        protocols.canonical(protocol);
    }
}

pub fn look_up(name: &CStr) -> Option<Protocol> {
    PROTOCOLS.lock().0.get(name).copied()
}

pub fn all() -> Vec<Protocol> {
    PROTOCOLS.lock().0.values().copied().collect()
}

/// The registered copies of `listed`, each once: what the program may be given.
pub fn canonical_list(listed: impl Iterator<Item = Protocol>) -> Vec<Protocol> {
    let mut protocols = PROTOCOLS.lock();
    let mut seen = new_map();
    let canonical = listed.map(|protocol| protocols.canonical(protocol));
    canonical.filter(|protocol| seen.insert(protocol.0, ()).is_none()).collect()
}
