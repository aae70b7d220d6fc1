//! The protocols that a class adopts.
//!
//! A class's lists form a chain that grows at its head under the class lock, and is read without it.

use super::layout::{ListHeader, ProtocolList};
use super::{Protocol, with_adopted};
use crate::class::cache::{GATE, Room};
use crate::class::table::{CLASSES, Classes, caches, conformance_era, note_new_conformances};
use crate::object::{Class, ClassFlags};
use crate::sys::table::{Map, new_map};
use std::ffi::CStr;
use std::ptr::NonNull;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

/// A class with more protocols than this gets an index, so that adding one takes no search.
const MOST_TO_SCAN: usize = 32;

type Names = Box<Map<&'static CStr, ()>>;

/// The list that holds a protocol added at run time.
#[repr(C)]
struct SingleList(ListHeader, Protocol);

/// Those that the class and its categories name, which may be any image's copies.
pub fn own(class: Class) -> impl Iterator<Item = Protocol> {
    // Acquire: pairs with `prepend`, and covers the links that follow.
    let first = NonNull::new(class.layout().protocols.load(Acquire).cast()).map(ProtocolList);
    let next =
        |list: &ProtocolList| NonNull::new(list.header().next.load(Relaxed)).map(ProtocolList);
    std::iter::successors(first, next).flat_map(ProtocolList::protocols)
}

/// Unlike Apple's, it searches the superclasses: GNUstep Base relies on that.
///
/// The class caches the answer by the protocol's address, together with the era that it holds for.
#[inline(always)]
pub fn conforms(class: Class, wanted: Protocol) -> bool {
    #[cold]
    #[inline(never)]
    fn search(class: Class, wanted: Protocol, key: usize, era: usize) -> bool {
        let found = with_adopted(class.ancestry().flat_map(own)).any(|it| it.is_equal(wanted));
        // A metaclass gets its superclass only when it is linked.
        if let Some(caches) = caches(&class).filter(|_| class.has(ClassFlags::REGISTERED))
            && let Some(mut pass) = GATE.try_enter()
        {
            let value = era << 1 | usize::from(found);
            caches.conformances.cache().fill(&mut pass, key, value, Room::Tight);
        }
        found
    }
    let (key, era) = (wanted.as_ptr().addr() << 1, conformance_era());
    match caches(&class).and_then(|caches| caches.conformances.cache().get(key)) {
        Some(value) if value >> 1 == era => value & 1 != 0,
        _ => search(class, wanted, key, era),
    }
}

/// Puts a category's protocols in front of the class's.
pub fn attach(class: Class, list: ProtocolList) {
    prepend(&mut CLASSES.lock(), class, list);
}

/// False if the class conforms already.
pub fn add(class: Class, protocol: Protocol) -> bool {
    let mut classes = CLASSES.lock();
    let is_new = !class.ancestry().any(|ancestor| adopts(&mut classes, ancestor, protocol));
    if is_new {
        let list = classes.keep(class, SingleList(ListHeader::new(1), protocol));
        prepend(&mut classes, class, ProtocolList(list.cast()));
    }
    is_new
}

/// Whether the class conforms without the help of a superclass.
fn adopts(classes: &mut Classes, class: Class, wanted: Protocol) -> bool {
    let names = &mut classes.state(class).protocol_names;
    if names.is_none() && own(class).nth(MOST_TO_SCAN).is_some() {
        *names = with_names(Box::new(new_map()), own(class));
    }
    match names {
        Some(names) => names.contains_key(wanted.name()),
        None => with_adopted(own(class)).any(|protocol| protocol.is_equal(wanted)),
    }
}

/// Absent if one of the protocols may yet adopt more, which would make the index stale.
fn with_names(mut names: Names, protocols: impl Iterator<Item = Protocol>) -> Option<Names> {
    for protocol in with_adopted(protocols) {
        if protocol.is_open() {
            return None;
        }
        names.insert(protocol.name(), ());
    }
    Some(names)
}

fn prepend(classes: &mut Classes, class: Class, list: ProtocolList) {
    let names = &mut classes.state(class).protocol_names;
    *names = names.take().and_then(|names| with_names(names, list.protocols()));
    let head = &class.layout().protocols;
    // Relaxed: the lock orders the writers, and the next store publishes the link.
    list.header().next.store(head.load(Relaxed).cast(), Relaxed);
    // Release: pairs with `own`.
    head.store(list.0.as_ptr().cast(), Release);
    note_new_conformances();
}
