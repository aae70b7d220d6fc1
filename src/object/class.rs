//! The class structure that clang emits, and the flags that the fast paths test.

use super::{Imp, Name, Object};
use crate::sys::atomic;
use std::ffi::{CStr, c_char, c_void};
use std::fmt;
use std::ptr::NonNull;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicIsize, AtomicPtr, AtomicUsize};

bitflags::bitflags! {
    /// A class's `info` word. Bits 0 and 8 are the compiler's. A flag describes the class's
    /// instances, so those about class methods are on the metaclass.
    #[derive(Clone, Copy, PartialEq, Eq, Debug)]
    pub struct ClassFlags: usize {
        const META = 1 << 0;
        /// From registration until `INITIALIZED`: its inverse, so that one test covers every
        /// reason to leave a fast path.
        const AWAITS_INITIALIZE = 1 << 1;
        /// Overrides a counting method. Inherited, and never cleared.
        const CUSTOM_COUNTING = 1 << 2;
        /// Every operation takes its slow path, where checks and sanitizers are told of it.
        const WATCHED = 1 << 3;
        /// New instances get a raw isa. Inherited.
        const RAW_ISA = 1 << 4;
        /// It or a superclass has `.cxx_construct`.
        const HAS_CXX_CONSTRUCT = 1 << 5;
        /// It or a superclass has `.cxx_destruct`.
        const HAS_CXX_DESTRUCT = 1 << 6;
        /// An ivar needs more alignment than `malloc` gives; see `ClassLayout::alignment`.
        const OVER_ALIGNED = 1 << 7;
        /// `+initialize` has finished. Set on the class and its metaclass.
        const INITIALIZED = 1 << 8;
        /// Linked to its superclass and metaclass, with its ivars laid out.
        const REGISTERED = 1 << 9;
        /// `+alloc` must be sent, not short-cut. Inherited, and never cleared.
        const CUSTOM_ALLOC = 1 << 10;
        /// Instances with a raw isa never die: constant strings, protocols, stack and global blocks.
        const PERMANENT_INSTANCES = 1 << 11;
        /// The class of heap blocks, which keep their count in their own header.
        const HEAP_BLOCK = 1 << 12;
        /// One object's private subclass, which `object_getClass` skips.
        const HIDDEN = 1 << 13;
        /// The last release sends `_objc_initiateDealloc`. Inherited.
        const INITIATES_DEALLOC = 1 << 14;
        /// `objc_alloc_init` must send `-init`. Inherited.
        const CUSTOM_INIT = 1 << 15;
        /// It stands for a structure of another layout; see `class::deferred`.
        const DEFERRED = 1 << 16;
        /// The birth and the freeing of each instance are told to the checks.
        const RECORDED = 1 << 23;
        /// The image that defines it has been seen by the loader.
        const LISTED = 1 << 24;
        /// Its turn for `+load` has come, or it is the runtime's own and gets none.
        const LOADED = 1 << 25;
        /// A later image has another class of its name.
        const HAS_TWIN = 1 << 26;

        /// Any of these keeps retain and release off their fast paths.
        const SLOW_COUNTING =
            Self::AWAITS_INITIALIZE.bits() | Self::CUSTOM_COUNTING.bits() | Self::WATCHED.bits();
    }
}

/// The words from `cache` to `alignment`, and `extras`, are left zero for the runtime.
#[repr(C)]
pub struct ClassLayout {
    pub isa: AtomicPtr<ClassLayout>,
    pub superclass: AtomicPtr<ClassLayout>,
    pub name: AtomicPtr<c_char>,
    pub version: AtomicIsize,
    pub info: AtomicUsize,
    /// Not positive until the ivars are laid out.
    pub instance_size: AtomicIsize,
    pub ivars: AtomicPtr<c_void>,
    pub methods: AtomicPtr<c_void>,
    pub cache: atomic::AtomicPtr<c_void>,
    pub cache_mask: atomic::AtomicUsize,
    /// The class's own `.cxx_construct`, never an inherited one.
    pub cxx_construct: AtomicPtr<c_void>,
    /// The class's own `.cxx_destruct`, never an inherited one.
    pub cxx_destruct: AtomicPtr<c_void>,
    /// What instances must be aligned to. It matters only with `OVER_ALIGNED`.
    pub alignment: AtomicUsize,
    pub protocols: AtomicPtr<c_void>,
    pub extras: AtomicPtr<c_void>,
    pub abi_version: AtomicIsize,
    pub properties: AtomicPtr<c_void>,
}

impl ClassLayout {
    /// A class for a `static`, in the state in which a compiler would emit it. It is linked when
    /// first used, and named by `class::pairs::define_static`.
    pub const fn for_class(
        name: &'static CStr,
        metaclass: &'static Self,
        superclass: Option<&'static Self>,
        instance_size: usize,
        flags: ClassFlags,
    ) -> Self {
        let mut layout = Self::named(name, flags.union(ClassFlags::LOADED));
        layout.isa = AtomicPtr::new(std::ptr::from_ref(metaclass).cast_mut());
        if let Some(superclass) = superclass {
            layout.superclass = AtomicPtr::new(std::ptr::from_ref(superclass).cast_mut());
        }
        layout.instance_size = AtomicIsize::new(instance_size as isize);
        layout
    }

    pub const fn for_metaclass(name: &'static CStr) -> Self {
        Self::named(name, ClassFlags::META)
    }

    const fn named(name: &'static CStr, flags: ClassFlags) -> Self {
        // SAFETY: the name is a terminated string that lasts for ever.
        unsafe { Self::blank(name.as_ptr(), flags) }
    }

    /// # Safety
    /// `name` must be null, or a terminated string that lasts as long as the class.
    pub const unsafe fn blank(name: *const c_char, flags: ClassFlags) -> Self {
        // SAFETY: every field is an atomic integer or pointer, for which zero is valid.
        let mut layout: Self = unsafe { std::mem::zeroed() };
        layout.name = AtomicPtr::new(name.cast_mut());
        layout.info = AtomicUsize::new(flags.bits());
        layout
    }
}

const _: () = assert!(size_of::<ClassLayout>() == 136);
const _: () = assert!(std::mem::offset_of!(ClassLayout, info) == 32);

/// A class or metaclass that stays valid for as long as it is used.
///
/// Its fields are read relaxed unless noted: they are set before the class is published, and
/// whatever handed this thread the class or an instance ordered those writes.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[repr(transparent)]
pub struct Class(NonNull<ClassLayout>);

// SAFETY: it is a shared reference to a structure of atomics.
unsafe impl Send for Class {}
// SAFETY: as above.
unsafe impl Sync for Class {}

impl Class {
    /// # Safety
    /// `layout` must keep this type's promise.
    #[inline(always)]
    pub const unsafe fn from_layout(layout: NonNull<ClassLayout>) -> Self {
        Self(layout)
    }

    pub const fn from_static(layout: &'static ClassLayout) -> Self {
        Self(NonNull::from_ref(layout))
    }

    #[inline(always)]
    pub fn layout(&self) -> &ClassLayout {
        // SAFETY: the type promises a valid class.
        unsafe { self.0.as_ref() }
    }

    #[inline(always)]
    pub fn as_ptr(self) -> *mut ClassLayout {
        self.0.as_ptr()
    }

    #[inline(always)]
    pub fn address(self) -> usize {
        self.0.as_ptr().expose_provenance()
    }

    #[inline(always)]
    pub fn as_object(self) -> Object {
        // SAFETY: a class begins with a raw isa.
        unsafe { Object::from_memory(self.0.cast()) }
    }

    #[inline(always)]
    pub fn metaclass(self) -> Self {
        self.as_object().class()
    }

    #[inline(always)]
    pub fn superclass(self) -> Option<Self> {
        NonNull::new(self.layout().superclass.load(Relaxed)).map(Self)
    }

    /// The class itself, then each superclass.
    #[inline]
    pub fn ancestry(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |class| class.superclass())
    }

    /// The class that the program knows about: this one, unless it is a hidden subclass.
    #[inline(always)]
    pub fn visible(self) -> Self {
        let mut class = self;
        while class.has(ClassFlags::HIDDEN) {
            std::hint::cold_path();
            let Some(superclass) = class.superclass() else { break };
            class = superclass;
        }
        class
    }

    /// Never null.
    #[inline(always)]
    pub fn name_pointer(self) -> *const c_char {
        let name = self.layout().name.load(Relaxed);
        if name.is_null() { c"".as_ptr() } else { name }
    }

    #[inline(always)]
    pub fn unmeasured_name(&self) -> Name<'_> {
        // SAFETY: it is never null, and is a terminated string that lives as long as the class.
        unsafe { Name::from_ptr(self.name_pointer()).unwrap_unchecked() }
    }

    pub fn name(&self) -> &CStr {
        // SAFETY: a class's name is a terminated string that lives as long as the class.
        unsafe { CStr::from_ptr(self.name_pointer()) }
    }

    #[inline(always)]
    pub fn flags(self) -> ClassFlags {
        // Acquire: pairs with `add_flags` and `remove_flags`, so that a thread that sees a class
        // initialised also sees what `+initialize` wrote.
        ClassFlags::from_bits_retain(self.layout().info.load(Acquire))
    }

    /// Whether any of `flags` is set.
    #[inline(always)]
    pub fn has(self, flags: ClassFlags) -> bool {
        self.flags().intersects(flags)
    }

    pub fn add_flags(self, flags: ClassFlags) {
        // Release: pairs with `flags`.
        self.layout().info.fetch_or(flags.bits(), Release);
    }

    /// Sets `flag`, and tells whether this call was the one to do so.
    pub fn claim_flag(self, flag: ClassFlags) -> bool {
        // Release: pairs with `flags`.
        self.layout().info.fetch_or(flag.bits(), Release) & flag.bits() == 0
    }

    pub fn remove_flags(self, flags: ClassFlags) {
        // Release: pairs with `flags`.
        self.layout().info.fetch_and(!flags.bits(), Release);
    }

    /// A multiple of 8, and at least 8, once the class is laid out.
    #[inline(always)]
    pub fn instance_size(self) -> usize {
        self.layout().instance_size.load(Relaxed) as usize
    }

    pub fn alignment(self) -> usize {
        self.layout().alignment.load(Relaxed)
    }

    #[inline(always)]
    pub fn own_cxx_construct(self) -> Option<Imp> {
        load_imp(&self.layout().cxx_construct)
    }

    #[inline(always)]
    pub fn own_cxx_destruct(self) -> Option<Imp> {
        load_imp(&self.layout().cxx_destruct)
    }
}

#[inline(always)]
fn load_imp(field: &AtomicPtr<c_void>) -> Option<Imp> {
    // SAFETY: the field holds null or a method's code.
    unsafe { std::mem::transmute::<*mut c_void, Option<Imp>>(field.load(Relaxed)) }
}

impl fmt::Display for Class {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        // Written piece by piece, so that naming a class allocates nothing.
        self.name().to_bytes().utf8_chunks().try_for_each(|chunk| {
            write!(out, "{}{}", chunk.valid(), chunk.invalid().escape_ascii())
        })
    }
}
