//! What Foundation's arrays, sets and dictionaries hold.

use crate::class::selectors;
use crate::dispatch::send::send;
use crate::memory::pool;
use crate::object::{Class, Id, Object};
use std::ffi::CStr;

const VALUES: &[&CStr] = &[c"objectEnumerator"];
const KEYS_AND_VALUES: &[&CStr] = &[c"keyEnumerator", c"objectEnumerator"];

/// The messages that enumerate what an instance owns. Only GNUstep's concrete classes are asked:
/// another subclass may be a placeholder, or a view that owns nothing and runs the user's code.
pub fn enumerators(class: Class) -> Option<&'static [&'static CStr]> {
    match class.name().to_bytes() {
        b"GSArray"
        | b"GSInlineArray"
        | b"GSMutableArray"
        | b"GSSet"
        | b"GSMutableSet"
        | b"GSCountedSet"
        | b"GSOrderedSet"
        | b"GSMutableOrderedSet" => Some(VALUES),
        b"GSDictionary" | b"GSMutableDictionary" | b"GSCachedDictionary" => Some(KEYS_AND_VALUES),
        _ => None,
    }
}

/// `NSMutableArray` for `GSMutableArray`.
pub fn public_class(class: Class) -> Class {
    class.ancestry().find(|class| class.name().to_bytes().starts_with(b"NS")).unwrap_or(class)
}

/// Visits the address of each element, without touching it.
///
/// # Safety
/// The collection must be alive, and `enumerators` be those of its class.
pub unsafe fn for_each_element(
    collection: Object,
    enumerators: &[&CStr],
    mut visit: impl FnMut(usize),
) {
    let [count, next] = [c"count", c"nextObject"].map(|name| selectors::register(name, None));
    // SAFETY: these are the methods' signatures in Foundation.
    pool::scoped(|| unsafe {
        // One that was never initialised cannot be enumerated.
        let count: usize = send(collection.id(), count);
        for name in enumerators.iter().filter(|_| count > 0) {
            let enumerator: Id = send(collection.id(), selectors::register(name, None));
            (0..count).for_each(|_| visit(send(enumerator, next)));
        }
    });
}
