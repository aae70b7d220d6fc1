//! A block literal, as clang's blocks ABI lays it out.

use super::isa::IsaCell;
use super::{Id, Object};
use std::ffi::c_void;
use std::sync::atomic::AtomicU32;

pub const HAS_HELPERS: u32 = 1 << 25;
pub const HAS_CXX_CAPTURE: u32 = 1 << 26;
pub const IS_GLOBAL: u32 = 1 << 28;
pub const RETURNS_IN_MEMORY: u32 = 1 << 29;
pub const HAS_SIGNATURE: u32 = 1 << 30;

#[repr(C)]
pub struct BlockLayout {
    /// Always raw: programs compare it with `_NSConcreteMallocBlock` and its siblings.
    pub isa: IsaCell,
    pub flags: u32,
    /// Reserved by the ABI. A heap block keeps its count here; see `memory::block_count`.
    pub count: AtomicU32,
    pub invoke: *const c_void,
    pub descriptor: *const Descriptor,
}

/// The helpers are present only with [`HAS_HELPERS`].
#[repr(C)]
pub struct Descriptor {
    pub reserved: usize,
    pub size: usize,
    pub copy: unsafe extern "C-unwind" fn(to: Block, from: Block),
    pub dispose: unsafe extern "C-unwind" fn(Block),
}

const _: () = assert!(size_of::<BlockLayout>() == 32);

/// An object that is a block, of any of the three kinds.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct Block(Object);

impl Block {
    /// # Safety
    /// The object must be a block.
    #[inline(always)]
    pub unsafe fn from_object(object: Object) -> Self {
        Self(object)
    }

    /// # Safety
    /// `pointer` must be null or a block.
    #[inline(always)]
    pub unsafe fn from_pointer(pointer: *const c_void) -> Option<Self> {
        // SAFETY: the caller's promise.
        unsafe { Id::from_bits(pointer.expose_provenance()) }.object().map(Self)
    }

    #[inline(always)]
    pub fn as_ptr(self) -> *mut c_void {
        self.0.id().as_ptr()
    }

    /// The object as a block, if it is one on the heap.
    #[inline(always)]
    pub fn on_heap(object: Object) -> Option<Self> {
        object.class().has(super::ClassFlags::HEAP_BLOCK).then_some(Self(object))
    }

    #[inline(always)]
    pub fn object(self) -> Object {
        self.0
    }

    #[inline(always)]
    pub fn layout(&self) -> &BlockLayout {
        // SAFETY: the type promises a block.
        unsafe { self.0.memory().cast().as_ref() }
    }

    /// The size of the literal with its captures.
    #[inline(always)]
    pub fn size(self) -> usize {
        // SAFETY: every descriptor has a size.
        unsafe { (*self.layout().descriptor).size }
    }

    /// Whether the caller passes the address for its result.
    pub fn returns_in_memory(self) -> bool {
        // Without a signature the bit dates from an older ABI, and means nothing.
        const IN_MEMORY: u32 = HAS_SIGNATURE | RETURNS_IN_MEMORY;
        self.layout().flags & IN_MEMORY == IN_MEMORY
    }

    /// Releases what the block captured.
    ///
    /// # Safety
    /// It must be a heap block, and never be called or disposed of again.
    #[inline(always)]
    pub unsafe fn dispose_of_captures(self) {
        if self.layout().flags & HAS_HELPERS != 0 {
            // SAFETY: the flag says that the helper exists, and the caller that it runs once.
            unsafe { ((*self.layout().descriptor).dispose)(self) }
        }
    }
}
