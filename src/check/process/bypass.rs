//! The ways in which a program can give blocks back to the allocator without our seeing it: from a library
//! that was opened with `RTLD_DEEPBIND`, or by the allocator's own functions.

use super::{blocks, images, next, settings};
use crate::sys::image::{self, Image};
use std::ffi::c_void;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// Those of the C library, jemalloc, mimalloc and tcmalloc.
const FREEING: [&str; 11] = [
    "free",
    "realloc",
    "__libc_free",
    "__libc_realloc",
    "dallocx",
    "sdallocx",
    "rallocx",
    "mi_free",
    "mi_realloc",
    "tc_free",
    "tc_realloc",
];

/// Relaxed: it guards no other data.
static WAS_SEEN: AtomicBool = AtomicBool::new(false);

/// Sends calls of another allocator's own ways to free a block to our `free`. Some are told the block's
/// size, which is not what we asked the allocator for.
pub fn close() {
    /// The allocator's own blocks go straight back, since our `free` would search for a fault first.
    unsafe extern "C" fn free(block: *mut c_void) {
        // SAFETY: the program gives the block up.
        unsafe {
            if blocks::at(block.addr()).is_some() { libc::free(block) } else { next::free(block) }
        }
    }
    const NAMES: [&str; 7] =
        ["dallocx", "sdallocx", "mi_free", "mi_free_size", "tc_free", "tc_free_sized", "tc_cfree"];
    if images::is_in_c_library(next::allocator()) {
        return;
    }
    for name in NAMES {
        // A weak reference to one that nothing defines must stay null.
        let is_defined = |image: &Image| image.definition(name);
        if let Some(original) = image::with_containing(next::allocator(), is_defined) {
            image::for_each(|image| {
                if !image.contains(original) {
                    // SAFETY: each takes a block first, and `free` serves any of the allocator's.
                    unsafe { image.rebind(name, Some(original), free as *const ()) };
                }
            });
        }
    }
}

pub fn is_possible() -> bool {
    WAS_SEEN.load(Relaxed) || is_in_images_after(0)
}

/// For `dlclose`, which may remove the evidence.
pub fn remember() {
    if settings::get().is_some() && is_in_images_after(images::count_at_start()) {
        WAS_SEEN.store(true, Relaxed);
    }
}

fn is_in_images_after(skipped: usize) -> bool {
    let allocator = image::with_containing(next::allocator(), |image| Some(image.extent()));
    let (allocator, mut count) = (allocator.unwrap_or_default(), 0);
    let bypasses = |image: &Image| {
        count += 1;
        let mut targets = FREEING.iter().flat_map(|name| image.bindings(name));
        let is_asked = count > skipped && image.extent() != allocator;
        (is_asked && targets.any(|target| allocator.contains(&target))).then_some(())
    };
    image::find_map(bypasses).is_some()
}
