//! What clang hands to `__objc_load`. Any section may hold all-zero placeholders.

use crate::class::method_list::MethodList;
use crate::class::property::PropertyList;
use crate::class::protocol::{ProtocolLayout, ProtocolList, registry::Reference};
use crate::object::{Class, SelectorLayout};
use std::ffi::{CStr, c_char, c_void};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

#[repr(C)]
pub struct Section<T> {
    begin: *const T,
    end: *const T,
}

impl<T> Section<T> {
    pub fn entries(&self) -> &'static [T] {
        if self.begin.is_null() {
            return &[];
        }
        // SAFETY: the linker's bounds enclose whole entries, in an image that is pinned.
        unsafe { std::slice::from_raw_parts(self.begin, self.end.offset_from_unsigned(self.begin)) }
    }
}

/// One linked image.
#[repr(C)]
pub struct ObjcSections {
    version: AtomicU64,
    pub selectors: Section<SelectorLayout>,
    pub classes: Section<Option<Class>>,
    class_references: Section<c_void>,
    pub categories: Section<Category>,
    pub protocols: Section<ProtocolLayout>,
    pub protocol_references: Section<Reference>,
    pub aliases: Section<Alias>,
    pub strings: Section<ConstantString>,
}

impl ObjcSections {
    /// The version that the compiler wrote. Absent after the first call: a program may hand an
    /// image over again, and its categories cannot be attached twice.
    pub fn take_version(&self) -> Option<u64> {
        const TAKEN: u64 = u64::MAX;
        // Relaxed: it publishes nothing.
        Some(self.version.swap(TAKEN, Relaxed)).filter(|&version| version != TAKEN)
    }
}

/// `struct objc_category`.
#[repr(C)]
pub struct Category {
    name: *const c_char,
    class_name: *const c_char,
    pub instance_methods: Option<MethodList>,
    pub class_methods: Option<MethodList>,
    pub protocols: Option<ProtocolList>,
    pub properties: Option<PropertyList>,
    pub class_properties: Option<PropertyList>,
}

// SAFETY: nothing writes to a category.
unsafe impl Sync for Category {}

impl Category {
    /// Absent in a placeholder.
    pub fn class_name(&self) -> Option<&CStr> {
        // SAFETY: it is a constant string of the image.
        (!self.class_name.is_null()).then(|| unsafe { CStr::from_ptr(self.class_name) })
    }
}

/// A `@compatibility_alias`.
#[repr(C)]
pub struct Alias {
    name: *const c_char,
    class: Option<&'static Option<Class>>,
}

impl Alias {
    /// Absent in a placeholder, and for a weakly imported class that is missing.
    pub fn definition(&self) -> Option<(&CStr, Class)> {
        let class = (*self.class?)?;
        // SAFETY: an entry with a class has a name, which is a constant string of the image.
        Some((unsafe { CStr::from_ptr(self.name) }, class))
    }
}

#[repr(C)]
pub struct ConstantString {
    pub class: Option<Class>,
    contents: [usize; 3],
}

const _: () = assert!(size_of::<ObjcSections>() == 136 && size_of::<Category>() == 56);
