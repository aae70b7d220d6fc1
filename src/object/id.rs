//! Object pointers.

use super::isa::IsaCell;
use super::{Class, ClassFlags, tagged};
use std::ffi::c_void;
use std::fmt;
use std::num::NonZeroUsize;
use std::ptr::NonNull;

/// What the program calls `id`: nil, a tagged pointer, or an [`Object`].
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[repr(transparent)]
pub struct Id(*mut c_void);

/// A pointer that is neither nil nor tagged. Whoever supplied it keeps the memory valid, with an
/// isa in its first word, for as long as it is used; it owns no reference by itself.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[repr(transparent)]
pub struct Object(NonNull<IsaCell>);

// SAFETY: objects belong to no thread, and the runtime touches only their atomic isa word.
unsafe impl Send for Id {}
// SAFETY: as for `Id`.
unsafe impl Send for Object {}

impl Id {
    pub const NIL: Self = Self(std::ptr::null_mut());

    /// # Safety
    /// `bits` must be zero, tagged, or an address that keeps [`Object`]'s promise.
    #[inline(always)]
    pub unsafe fn from_bits(bits: usize) -> Self {
        Self(std::ptr::with_exposed_provenance_mut(bits))
    }

    #[inline(always)]
    pub fn bits(self) -> usize {
        self.0.expose_provenance()
    }

    #[inline(always)]
    pub fn as_ptr(self) -> *mut c_void {
        self.0
    }

    #[inline(always)]
    pub fn is_nil(self) -> bool {
        self.0.is_null()
    }

    #[inline(always)]
    pub fn is_tagged(self) -> bool {
        self.bits() & tagged::MARKER_MASK != 0
    }

    /// The object, unless this is nil or tagged.
    #[inline(always)]
    pub fn object(self) -> Option<Object> {
        // The lowest bit that is set, so that one comparison rules out both.
        let is_object = (self.bits() & self.bits().wrapping_neg()) > tagged::MARKER_MASK;
        // SAFETY: a pointer with a bit set is not null.
        is_object.then(|| Object(unsafe { NonNull::new_unchecked(self.0.cast()) }))
    }

    /// The class that messages go to. Absent for nil and for a tag that has no class.
    #[inline(always)]
    pub fn class(self) -> Option<Class> {
        match self.object() {
            Some(object) => Some(object.class()),
            None => tagged::class_of(self.bits()),
        }
    }
}

impl Object {
    /// # Safety
    /// `memory` must be 8-aligned and keep this type's promise.
    #[inline(always)]
    pub unsafe fn from_memory(memory: NonNull<u8>) -> Self {
        Self(memory.cast())
    }

    #[inline(always)]
    pub fn memory(self) -> NonNull<u8> {
        self.0.cast()
    }

    #[inline(always)]
    pub fn address(self) -> usize {
        self.key().get()
    }

    /// The address, as the runtime's tables take it.
    #[inline(always)]
    pub fn key(self) -> NonZeroUsize {
        self.0.expose_provenance()
    }

    #[inline(always)]
    pub fn id(self) -> Id {
        Id(self.0.as_ptr().cast())
    }

    #[inline(always)]
    pub fn isa(&self) -> &IsaCell {
        // SAFETY: the type promises an isa in the first word.
        unsafe { self.0.as_ref() }
    }

    /// The class that messages go to, which may be a hidden per-object one.
    #[inline(always)]
    pub fn class(self) -> Class {
        self.isa().load().class()
    }

    /// The object as a class, if it is one.
    #[inline]
    pub fn as_class(self) -> Option<Class> {
        // SAFETY: only classes are instances of a metaclass.
        self.class().has(ClassFlags::META).then(|| unsafe { Class::from_layout(self.0.cast()) })
    }
}

impl From<Option<Object>> for Id {
    #[inline(always)]
    fn from(object: Option<Object>) -> Self {
        object.map_or(Self::NIL, Object::id)
    }
}

/// How reports name a value: `0x5581a0 (class Ledger)`.
impl fmt::Display for Id {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.class() {
            Some(class) => write!(out, "{:#x} (class {})", self.bits(), class.visible()),
            None if self.is_nil() => out.write_str("nil"),
            None => write!(out, "{:#x} (a tagged pointer with no class)", self.bits()),
        }
    }
}

impl fmt::Display for Object {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.id().fmt(out)
    }
}
