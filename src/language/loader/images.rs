//! The images that have been loaded, and the classes that each defines.
//!
//! Each one's file is noted as it loads. Asking the dynamic linker later would take its lock, which
//! stays taken in the child of a `fork` if another thread had it.

use super::files;
use super::sections::ObjcSections;
use crate::object::{Class, Sel};
use crate::sys::image;
use std::ffi::{CStr, CString};
use std::ops::Range;

static LOADED: boxcar::Vec<Loaded> = boxcar::Vec::new();

pub struct Loaded {
    image: &'static ObjcSections,
    path: CString,
    segments: Vec<Range<usize>>,
}

// SAFETY: nothing writes to an image's list of sections.
unsafe impl Send for Loaded {}
// SAFETY: as above.
unsafe impl Sync for Loaded {}

pub(super) fn record(image: &'static ObjcSections) {
    let address = std::ptr::from_ref(image).addr();
    let mut segments = Vec::new();
    image::for_each(|file| {
        if file.contains(address) {
            segments.extend(file.segments());
        }
    });
    LOADED.push(Loaded { image, path: files::path_of_file_at(address), segments });
}

/// In the order of their loading.
pub fn all() -> impl Iterator<Item = &'static Loaded> {
    LOADED.iter().map(|(_, loaded)| loaded)
}

/// The image in the file that is mapped at `address`.
pub fn containing(address: usize) -> Option<&'static Loaded> {
    all().find(|loaded| loaded.segments.iter().any(|segment| segment.contains(&address)))
}

impl Loaded {
    pub fn path(&self) -> &CStr {
        &self.path
    }

    /// Whether it is one of the image's own entries. It is not read.
    pub fn has_selector(&self, selector: Sel) -> bool {
        let is_it = |entry: Sel| entry.address() == selector.address() && entry.word() != 0;
        self.image.selectors.entries().iter().map(Sel::new).any(is_it)
    }

    pub fn classes(&self) -> impl Iterator<Item = Class> + use<> {
        self.image.classes.entries().iter().flatten().copied()
    }
}
