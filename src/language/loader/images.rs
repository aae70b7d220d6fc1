//! The images that have been loaded, and the classes that each defines.

use super::files;
use super::sections::Image;
use crate::object::{Class, Sel};
use once_cell::race::OnceBox;
use std::ffi::{CStr, CString};

static LOADED: boxcar::Vec<Loaded> = boxcar::Vec::new();

pub struct Loaded {
    image: &'static Image,
    path: OnceBox<CString>,
}

// SAFETY: nothing writes to an image's list of sections, and the path is set atomically.
unsafe impl Send for Loaded {}
// SAFETY: as above.
unsafe impl Sync for Loaded {}

pub(super) fn record(image: &'static Image) {
    LOADED.push(Loaded { image, path: OnceBox::new() });
}

/// In the order of their loading.
pub fn all() -> impl Iterator<Item = &'static Loaded> {
    LOADED.iter().map(|(_, loaded)| loaded)
}

/// The image in the file that is mapped at `address`.
pub fn containing(address: usize) -> Option<&'static Loaded> {
    let found = std::cell::Cell::new(None);
    files::find(|file| {
        let is_it = file.contains(address);
        if is_it {
            found.set(all().find(|loaded| file.contains(loaded.address())));
        }
        is_it
    });
    found.get()
}

impl Loaded {
    fn address(&self) -> usize {
        std::ptr::from_ref(self.image).addr()
    }

    pub fn path(&self) -> &CStr {
        self.path.get_or_init(|| Box::new(files::path_of_file_at(self.address())))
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
