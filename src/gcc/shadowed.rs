//! Functions that GCC's runtime lacks, and that GNUstep Base therefore defines for itself.
//!
//! A preloaded arcrt comes first in the search for symbols, and has functions of the same names.
//! They know nothing of the header that Base puts before each object, so every image of this ABI
//! has its calls bound to Base's again.

use crate::sys::image::Image;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

const NAMES: [&str; 17] = [
    "NSCopyObject",
    "_Block_copy",
    "_Block_release",
    "_Block_object_assign",
    "_Block_object_dispose",
    "objc_create_block_classes_as_subclasses_of",
    // The rest are new in Base 1.31.
    "objc_initWeak",
    "objc_storeWeak",
    "objc_loadWeak",
    "objc_loadWeakRetained",
    "objc_copyWeak",
    "objc_moveWeak",
    "objc_destroyWeak",
    "objc_delete_weak_refs",
    "objc_getAssociatedObject",
    "objc_setAssociatedObject",
    "objc_removeAssociatedObjects",
];

/// The first definition of each name, or zero. Relaxed: they point to code, and publish no data.
static DEFINITIONS: [AtomicUsize; NAMES.len()] = [const { AtomicUsize::new(0) }; _];

/// Base's `NSCopyObject`, for callers that have no Objective-C in them and so are not rebound.
pub fn copy_object() -> Option<usize> {
    Some(DEFINITIONS[0].load(Relaxed)).filter(|&address| address != 0)
}

/// Call it for each image, after those that it needs.
pub(super) fn restore_in(image: &Image) {
    let is_base = image.definition("NSAllocateObject").is_some();
    for (name, definition) in NAMES.into_iter().zip(&DEFINITIONS) {
        if is_base && definition.load(Relaxed) == 0 {
            definition.store(image.definition(name).unwrap_or(0), Relaxed);
        }
        if let address @ 1.. = definition.load(Relaxed) {
            // SAFETY: it is the function that the image was linked against.
            unsafe { image.rebind(name, None, std::ptr::with_exposed_provenance(address)) };
        }
    }
}
