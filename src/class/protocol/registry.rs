//! Protocols by name. The first copy of each that the runtime sees stands for all the others.

use super::{Protocol, ProtocolLayout};
use crate::sys::fork::Forkable;
use crate::sys::lock::Lock;
use crate::sys::table::{Map, new_map};
use smallvec::SmallVec;
use std::ffi::CStr;
use std::ptr::NonNull;
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::{Relaxed, Release};

/// It also orders the changes to protocols under construction.
pub static PROTOCOLS: Lock<Protocols> =
    Lock::new(Protocols { by_name: new_map(), by_copy: new_map() });

pub struct Protocols {
    by_name: Map<&'static CStr, Protocol>,
    /// By the address of each compiled copy that has been seen, which is quicker.
    by_copy: Map<usize, Protocol>,
}

impl Forkable for Protocols {}

impl Protocols {
    /// Returns the holder of the protocol's name, which is the protocol itself if that was free.
    pub(super) fn enter(&mut self, protocol: Protocol) -> Protocol {
        *self.by_name.entry(protocol.name()).or_insert(protocol)
    }

    /// A compiled protocol is registered on sight, since its own image may not be loaded yet.
    fn canonical(&mut self, protocol: Protocol) -> Protocol {
        if protocol.built().is_some() {
            return protocol;
        }
        let address = protocol.0.addr().get();
        self.by_copy.get(&address).copied().unwrap_or_else(|| {
            protocol.layout().set_class();
            let canonical = self.enter(protocol);
            self.by_copy.insert(address, canonical);
            canonical
        })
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

/// Registers protocols that lie anywhere in a pinned image, and all that they adopt.
pub fn load_with_adopted(listed: impl Iterator<Item = Protocol>) {
    let mut protocols = PROTOCOLS.lock();
    for protocol in super::with_adopted(listed) {
        protocol.layout().set_class();
        protocols.enter(protocol);
    }
}

pub fn look_up(name: &CStr) -> Option<Protocol> {
    PROTOCOLS.lock().by_name.get(name).copied()
}

pub fn all() -> Vec<Protocol> {
    PROTOCOLS.lock().by_name.values().copied().collect()
}

/// Shows `then` the registered copies of `listed`, each once: what the program may be given.
#[inline(always)]
pub fn with_canonical<R>(
    listed: impl Iterator<Item = Protocol>,
    then: impl FnOnce(&[Protocol]) -> R,
) -> R {
    let mut list: SmallVec<[Protocol; 8]> = listed.collect();
    let mut protocols = PROTOCOLS.lock();
    for protocol in &mut list {
        *protocol = protocols.canonical(*protocol);
    }
    drop(protocols);
    let has_repeats =
        |list: &[Protocol]| (1..list.len()).any(|i| list[..i].iter().any(|it| it.0 == list[i].0));
    if list.spilled() || has_repeats(&list) {
        let mut seen = new_map();
        list.retain(|protocol| seen.insert(protocol.0, ()).is_none());
    }
    then(&list)
}
