//! The protocols that a class adopts.
//!
//! A class's lists form a chain that grows at its head under the class lock, and is read without it.

use super::layout::{ListHeader, ProtocolList};
use super::{Protocol, with_adopted};
use crate::class::cache::{GATE, Room};
use crate::class::table::{CLASSES, Classes, caches, conformance_era, note_new_conformances};
use crate::object::{Class, ClassFlags, abi};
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

/// The classes whose protocols count for `class`. Unlike Apple's runtime and GCC's, libobjc2
/// includes the superclasses, and a GNUstep Base that was built for it relies on that.
fn adopters(class: Class) -> impl Iterator<Item = Class> {
    class.ancestry().take(if abi::is_gcc() { 1 } else { usize::MAX })
}

#[inline(always)]
pub fn conforms(class: Class, wanted: Protocol) -> bool {
    let search = move || with_adopted(adopters(class).flat_map(own)).any(|it| it.is_equal(wanted));
    cached_fact(class, wanted.as_ptr().addr() << 1, move || search().into()) != 0
}

/// Keys for [`cached_fact`], beside the doubled addresses of protocols.
pub(super) const PROPERTY_SUMMARY: usize = 0x10;
pub(super) const HAS_PROPERTIES: usize = 0x20;

/// Something that follows from the class's protocols. The class caches it with the era that it
/// holds for.
#[inline(always)]
pub(super) fn cached_fact(class: Class, key: usize, work_out: impl FnOnce() -> u32) -> u32 {
    #[cold]
    #[inline(never)]
    fn afresh(class: Class, key: usize, era: u32, work_out: impl FnOnce() -> u32) -> u32 {
        // A metaclass gets its superclass and its class only when it is linked.
        let is_linked = class.has(ClassFlags::REGISTERED);
        let fact = work_out();
        if let Some(caches) = caches(&class).filter(|_| is_linked) {
            let value = (era as usize) << u32::BITS | fact as usize;
            GATE.try_with(|pass| caches.conformances.cache().fill(pass, key, value, Room::Tight));
        }
        fact
    }
    let era = conformance_era();
    match caches(&class).and_then(|caches| caches.conformances.cache().get(key)) {
        Some(value) if value >> u32::BITS == era as usize => value as u32,
        _ => afresh(class, key, era, work_out),
    }
}

/// Puts a category's protocols in front of the class's.
pub fn attach(class: Class, list: ProtocolList) {
    prepend(&mut CLASSES.lock(), class, list);
}

/// False if the class conforms already.
pub fn add(class: Class, protocol: Protocol) -> bool {
    let mut classes = CLASSES.lock();
    let is_new = !adopters(class).any(|ancestor| adopts(&mut classes, ancestor, protocol));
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
