//! The images that have been loaded, and the classes that each defines.
//!
//! Each one's file is noted as it loads. Asking the dynamic linker later would take its lock, which
//! stays taken in the child of a `fork` if another thread had it.

use super::files;
use super::sections::ObjcSections;
use crate::class::deferred;
use crate::object::{Class, Sel};
use crate::sys::image;
use std::ffi::{CStr, CString};
use std::ops::Range;

static LOADED: boxcar::Vec<Loaded> = boxcar::Vec::new();

pub struct Loaded {
    /// Absent on GCC's ABI, whose classes come one by one.
    sections: Option<&'static ObjcSections>,
    single_classes: boxcar::Vec<Class>,
    path: CString,
    segments: Vec<Range<usize>>,
    constant_segments: Vec<Range<usize>>,
}

// SAFETY: nothing writes to an image's list of sections.
unsafe impl Send for Loaded {}
// SAFETY: as above.
unsafe impl Sync for Loaded {}

pub fn record(address: usize, sections: Option<&'static ObjcSections>) {
    let (mut segments, mut constant_segments) = (Vec::new(), Vec::new());
    image::for_each(|file| {
        if file.contains(address) {
            segments.extend(file.segments());
            constant_segments.extend(file.constant_segments());
        }
    });
    let (path, single_classes) = (files::path_of_file_at(address), boxcar::Vec::new());
    LOADED.push(Loaded { sections, single_classes, path, segments, constant_segments });
}

/// Lists a class with its image, which has no sections to do so.
pub fn note_class(class: Class) {
    if let Some(image) = of_class(class) {
        image.single_classes.push(class);
    }
}

/// Absent for a class that was made at run time.
pub fn of_class(class: Class) -> Option<&'static Loaded> {
    containing(deferred::compiled_address(class))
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
        self.sections.is_some_and(|it| it.selectors.entries().iter().map(Sel::new).any(is_it))
    }

    /// Whether the byte at `address` is the image's, and can never change.
    pub fn is_constant(&self, address: usize) -> bool {
        self.constant_segments.iter().any(|segment| segment.contains(&address))
    }

    pub fn is_gccs(&self) -> bool {
        self.sections.is_none()
    }

    pub fn classes(&self) -> impl Iterator<Item = Class> {
        let listed = self.sections.into_iter().flat_map(|it| it.classes.entries()).flatten();
        listed.chain(self.single_classes.iter().map(|(_, class)| class)).copied()
    }
}
