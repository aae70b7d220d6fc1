//! Protocols and their lists, as the compiler lays them out.

use super::{Kind, PROTOCOL_CLASS, Protocol};
use crate::class::property::{Property, PropertyList};
use crate::object::{ClassLayout, Sel, SelectorLayout, abi};
use std::ffi::{CStr, c_char};
use std::ptr::NonNull;
use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};

/// The part of a protocol that both ABIs have.
#[repr(C)]
pub struct Head {
    /// As compiled, the integer 4 from clang or 2 from gcc.
    isa: AtomicPtr<ClassLayout>,
    /// Null in a section's placeholder.
    pub(super) name: *const c_char,
    pub(super) adopted: Option<ProtocolList>,
    /// Instance then class.
    required_methods: [Option<NonNull<DescriptionHeader>>; 2],
}

// SAFETY: only the isa changes, and that is atomic.
unsafe impl Sync for Head {}

/// A protocol of GCC's ABI ends after its head.
#[repr(C)]
pub struct ProtocolLayout {
    head: Head,
    /// Instance then class.
    optional_methods: [Option<NonNull<DescriptionHeader>>; 2],
    /// Instance then class, and in each, required then optional.
    properties: [[Option<PropertyList>; 2]; 2],
}

// SAFETY: only the isa changes, and that is atomic.
unsafe impl Sync for ProtocolLayout {}

impl ProtocolLayout {
    pub(super) fn new(name: &'static CStr, adopted: ProtocolList) -> Self {
        let head = Head {
            isa: AtomicPtr::new(PROTOCOL_CLASS.as_ptr()),
            name: name.as_ptr(),
            adopted: Some(adopted),
            required_methods: Default::default(),
        };
        Self { head, optional_methods: Default::default(), properties: Default::default() }
    }

    /// Absent for a placeholder.
    pub(super) fn protocol(&'static self) -> Option<Protocol> {
        (!self.head.name.is_null()).then(|| Protocol(NonNull::from_ref(self)))
    }
}

impl Head {
    /// Makes an object of a compiled protocol.
    pub(super) fn set_class(&self) {
        // Relaxed: the caller holds the lock under which protocols are handed out.
        if matches!(self.isa.load(Relaxed).addr(), 2 | 4) {
            self.isa.store(PROTOCOL_CLASS.as_ptr(), Relaxed);
        }
    }
}

impl Protocol {
    pub(super) fn layout(self) -> &'static Head {
        // SAFETY: the type promises a protocol that is never freed.
        unsafe { self.0.cast().as_ref() }
    }

    fn whole_layout(self) -> Option<&'static ProtocolLayout> {
        if abi::is_gcc() {
            return None;
        }
        // SAFETY: as in `layout`, and clang's protocols are whole.
        Some(unsafe { self.0.as_ref() })
    }

    pub(super) fn compiled_methods(self, kind: Kind) -> impl Iterator<Item = Description> {
        let lists = match kind.is_required {
            true => self.layout().required_methods,
            false => self.whole_layout().map_or([None; 2], |whole| whole.optional_methods),
        };
        let is_gcc = abi::is_gcc();
        // SAFETY: a list has a header, and then `count` entries. Those of clang are `stride` bytes
        // apart. Those of gcc are a name and types, which can serve as a selector.
        lists[usize::from(!kind.is_instance)].into_iter().flat_map(move |list| unsafe {
            let DescriptionHeader { count, stride } = list.read();
            (0..count.max(0) as usize).map(move |i| {
                if is_gcc {
                    let entry = list.add(1).cast::<SelectorLayout>().add(i).as_ref();
                    return Description { selector: Sel::new(entry), extended_types: entry.types };
                }
                list.add(1).byte_add(i * stride as usize).cast().read()
            })
        })
    }

    pub(super) fn compiled_properties(self, kind: Kind) -> impl Iterator<Item = Property> {
        let list = self.whole_layout().and_then(|whole| {
            whole.properties[usize::from(!kind.is_instance)][usize::from(!kind.is_required)]
        });
        list.into_iter().flat_map(PropertyList::properties)
    }
}

#[repr(C)]
struct DescriptionHeader {
    count: i32,
    stride: i32,
}

/// A method that a protocol declares.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Description {
    /// It holds the plain signature.
    pub selector: Sel,
    /// With class names and block signatures.
    pub extended_types: *const c_char,
}

// SAFETY: it points to a constant string.
unsafe impl Send for Description {}
// SAFETY: as above.
unsafe impl Sync for Description {}

#[repr(C)]
pub(super) struct ListHeader {
    pub next: AtomicPtr<ListHeader>,
    count: usize,
}

impl ListHeader {
    pub const fn new(count: usize) -> Self {
        Self { next: AtomicPtr::new(std::ptr::null_mut()), count }
    }
}

const _: () = assert!(size_of::<ProtocolLayout>() == 88 && size_of::<Description>() == 16);

/// A list that lives as long as its class or protocol.
#[derive(Clone, Copy, PartialEq)]
#[repr(transparent)]
pub struct ProtocolList(pub(super) NonNull<ListHeader>);

impl ProtocolList {
    pub(super) fn header(&self) -> &ListHeader {
        // SAFETY: the type promises a valid list.
        unsafe { self.0.as_ref() }
    }

    pub fn as_ptr(self) -> *mut std::ffi::c_void {
        self.0.as_ptr().cast()
    }

    pub fn protocols(self) -> impl Iterator<Item = Protocol> {
        // SAFETY: `count` pointers follow the header. That of a missing weak import is null.
        let entry = move |i| unsafe { self.0.add(1).cast::<Option<Protocol>>().add(i).read() };
        (0..self.header().count).filter_map(entry)
    }
}
