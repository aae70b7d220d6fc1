//! Protocols and their lists, as the compiler lays them out.

use super::{Kind, PROTOCOL_CLASS, Protocol};
use crate::class::property::{Property, PropertyList};
use crate::object::{ClassLayout, Sel};
use std::ffi::{CStr, c_char};
use std::ptr::NonNull;
use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};

#[repr(C)]
pub struct ProtocolLayout {
    /// The integer 4 as compiled.
    isa: AtomicPtr<ClassLayout>,
    /// Null in a section's placeholder.
    pub(super) name: *const c_char,
    pub(super) adopted: Option<ProtocolList>,
    /// Required then optional, and in each, instance then class.
    methods: [[Option<NonNull<DescriptionHeader>>; 2]; 2],
    /// Instance then class, and in each, required then optional.
    properties: [[Option<PropertyList>; 2]; 2],
}

// SAFETY: only the isa changes, and that is atomic.
unsafe impl Sync for ProtocolLayout {}

impl ProtocolLayout {
    pub(super) fn new(name: &'static CStr, adopted: ProtocolList) -> Self {
        Self {
            isa: AtomicPtr::new(PROTOCOL_CLASS.as_ptr()),
            name: name.as_ptr(),
            adopted: Some(adopted),
            methods: Default::default(),
            properties: Default::default(),
        }
    }

    /// Absent for a placeholder.
    pub(super) fn protocol(&'static self) -> Option<Protocol> {
        (!self.name.is_null()).then(|| Protocol(NonNull::from_ref(self)))
    }

    /// Makes an object of a compiled protocol.
    pub(super) fn set_class(&self) {
        const AS_COMPILED: usize = 4;
        // Relaxed: the caller holds the lock under which protocols are handed out.
        if self.isa.load(Relaxed).addr() == AS_COMPILED {
            self.isa.store(PROTOCOL_CLASS.as_ptr(), Relaxed);
        }
    }

    pub(super) fn methods(&self, kind: Kind) -> impl Iterator<Item = Description> + use<> {
        let list = self.methods[usize::from(!kind.is_required)][usize::from(!kind.is_instance)];
        // SAFETY: a list has a header, and then `count` entries that are `stride` bytes apart.
        list.into_iter().flat_map(|list| unsafe {
            let DescriptionHeader { count, stride } = list.read();
            let entry = move |i| list.add(1).byte_add(i * stride as usize).cast().read();
            (0..count.max(0) as usize).map(entry)
        })
    }

    pub(super) fn properties(&self, kind: Kind) -> impl Iterator<Item = Property> + use<> {
        let list = self.properties[usize::from(!kind.is_instance)][usize::from(!kind.is_required)];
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

    pub(super) fn protocols(self) -> impl Iterator<Item = Protocol> {
        // SAFETY: `count` pointers follow the header. That of a missing weak import is null.
        let entry = move |i| unsafe { self.0.add(1).cast::<Option<Protocol>>().add(i).read() };
        (0..self.header().count).filter_map(entry)
    }
}
