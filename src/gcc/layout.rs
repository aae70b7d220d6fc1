//! What gcc hands to `__objc_exec_class`, once for each object file. `clang -fobjc-runtime=gcc`
//! emits the same, with more fields at the end of a class and of a protocol.
//!
//! It all lies in writable data of an image that the loader has pinned.

use crate::class::protocol::ProtocolList;
use crate::object::{ClassLayout, Imp, Name, Sel, SelectorLayout};
use std::ffi::{c_char, c_int, c_long};
use std::ptr::NonNull;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicI32, AtomicPtr};

/// The entries that follow `header`.
///
/// # Safety
/// That many must lie there, for good.
unsafe fn entries_after<H, T>(header: &H, count: usize) -> &'static [T] {
    let first = std::ptr::from_ref(header).expose_provenance() + size_of::<H>();
    // SAFETY: the caller's promise.
    unsafe { std::slice::from_raw_parts(std::ptr::with_exposed_provenance(first), count) }
}

/// The entries from `first` up to the first null.
///
/// # Safety
/// `first` must be null, or lead to such entries.
unsafe fn until_null<T: Copy>(first: *const Option<T>) -> impl Iterator<Item = T> {
    // SAFETY: nothing is read beyond the null.
    (0..).map_while(move |index| unsafe { *first.wrapping_add(index).as_ref()? })
}

#[repr(C)]
pub struct Module {
    pub version: usize,
    size: usize,
    name: *const c_char,
    contents: Option<&'static Contents>,
}

// SAFETY: what the runtime changes in a module is atomic.
unsafe impl Sync for Module {}

/// Pointers follow it: to each class, to each category, and to the lists of instances.
#[repr(C)]
struct Contents {
    /// gcc leaves it zero.
    selector_count: usize,
    selectors: *const SelectorLayout,
    class_count: u16,
    category_count: u16,
}

impl Module {
    /// The version of this ABI. Those of gnustep-1.x are higher.
    pub const VERSION: usize = 8;

    pub fn address(&self) -> usize {
        std::ptr::from_ref(self).addr()
    }

    pub fn selectors(&self) -> impl Iterator<Item = Sel> + use<> {
        let first = self.contents.map_or(std::ptr::null(), |contents| contents.selectors);
        // SAFETY: the table is null, or ends with an entry that has no name.
        let entries = (0..).map_while(move |index| unsafe { first.wrapping_add(index).as_ref() });
        entries.map(Sel::new).take_while(|selector| selector.word() != 0)
    }

    /// The pointers to the classes, those to the categories, and the last one.
    fn definitions(&self) -> [&'static [usize]; 3] {
        let Some(contents) = self.contents else { return [&[]; 3] };
        let [classes, categories] =
            [contents.class_count, contents.category_count].map(usize::from);
        // SAFETY: see `Contents`.
        let all = unsafe { entries_after(contents, classes + categories + 1) };
        [&all[..classes], &all[classes..][..categories], &all[classes + categories..]]
    }

    /// In the order of the source, which gcc reverses.
    pub fn classes(&self) -> impl Iterator<Item = &'static CompiledClass> + use<> {
        // SAFETY: each is the address of a class.
        self.definitions()[0].iter().rev().map(|&address| unsafe { CompiledClass::at(address) })
    }

    pub fn categories(&self) -> impl Iterator<Item = &'static Category> + use<> {
        // SAFETY: each is the address of a category.
        let at = |&address| unsafe { &*std::ptr::with_exposed_provenance(address) };
        self.definitions()[1].iter().map(at)
    }

    pub fn instance_lists(&self) -> impl Iterator<Item = &'static InstanceList> + use<> {
        let first = self.definitions()[2].first().copied().unwrap_or(0);
        // SAFETY: it is null, or leads to pointers to lists that end with null.
        unsafe { until_null(std::ptr::with_exposed_provenance(first)) }
    }
}

/// A class or a metaclass.
#[repr(C)]
pub struct CompiledClass {
    /// Only a class has a pointer here.
    metaclass: *const CompiledClass,
    /// The superclass's name, as compiled. Sends to super read it, and need the class itself.
    pub superclass: AtomicPtr<ClassLayout>,
    pub name: Name<'static>,
    version: c_long,
    info: usize,
    pub instance_size: usize,
    ivars: Option<&'static IvarList>,
    methods: AtomicPtr<MethodList>,
    for_gccs_runtime: [usize; 3],
    pub protocols: Option<ProtocolList>,
}

// SAFETY: what the runtime changes in a class is atomic.
unsafe impl Sync for CompiledClass {}

impl CompiledClass {
    /// # Safety
    /// A module must list a class at `address`.
    pub unsafe fn at(address: usize) -> &'static Self {
        // SAFETY: the caller's promise.
        unsafe { &*std::ptr::with_exposed_provenance(address) }
    }

    pub fn address(&self) -> usize {
        std::ptr::from_ref(self).expose_provenance()
    }

    /// Not for a metaclass.
    pub fn metaclass(&self) -> &'static Self {
        // SAFETY: a class begins with its metaclass.
        unsafe { &*self.metaclass }
    }

    /// # Safety
    /// The name must not have been replaced yet.
    pub unsafe fn superclass_name(&self) -> Option<Name<'static>> {
        // Relaxed: only the loader writes it, under its lock.
        // SAFETY: it is null or a constant string.
        unsafe { Name::from_ptr(self.superclass.load(Relaxed).cast()) }
    }

    pub fn ivars(&self) -> &'static [Ivar] {
        // SAFETY: a list has as many entries as it says.
        self.ivars.map_or(&[], |list| unsafe { entries_after(list, list.count.max(0) as usize) })
    }

    /// Its own, after those of the lists that have been put in front.
    pub fn method_lists(&self) -> impl Iterator<Item = &'static MethodList> + Clone + use<> {
        // Acquire: pairs with `prepend`.
        // SAFETY: a link is null or a list.
        let follow = |link: &AtomicPtr<MethodList>| unsafe { link.load(Acquire).as_ref() };
        std::iter::successors(follow(&self.methods), move |list| follow(&list.next))
    }

    /// The caller must hold the class lock.
    pub fn prepend(&self, list: &'static MethodList) {
        // Relaxed: the lock orders the writers, and the next store publishes the link.
        list.next.store(self.methods.load(Relaxed), Relaxed);
        // Release: pairs with `method_lists`.
        self.methods.store(std::ptr::from_ref(list).cast_mut(), Release);
    }
}

#[repr(C, align(8))]
struct IvarList {
    count: c_int,
}

#[repr(C)]
pub struct Ivar {
    pub name: *const c_char,
    pub types: *const c_char,
    /// From the start of the object. It is compiled into code too, so it never changes.
    pub offset: AtomicI32,
}

#[repr(C)]
pub struct MethodList {
    next: AtomicPtr<MethodList>,
    count: c_int,
}

#[repr(C)]
pub struct Method {
    /// The name and the types, which lie as they do in a selector and so can serve as one.
    pub selector: SelectorLayout,
    pub imp: Imp,
}

impl MethodList {
    pub fn methods(&self) -> &'static [Method] {
        // SAFETY: a list has as many entries as it says.
        unsafe { entries_after(self, self.count.max(0) as usize) }
    }
}

#[repr(C)]
pub struct Category {
    name: *const c_char,
    pub class_name: Name<'static>,
    pub instance_methods: Option<&'static MethodList>,
    pub class_methods: Option<&'static MethodList>,
    pub protocols: Option<ProtocolList>,
}

// SAFETY: nothing writes to a category.
unsafe impl Sync for Category {}

/// Constant strings or protocols, whose class the runtime must fill in. Pointers to them follow.
#[repr(C)]
pub struct InstanceList {
    pub class_name: Name<'static>,
}

// SAFETY: nothing writes to a list.
unsafe impl Sync for InstanceList {}

impl InstanceList {
    pub fn instances(&self) -> impl Iterator<Item = NonNull<u8>> + use<> {
        let first = std::ptr::from_ref(self).expose_provenance() + size_of::<Self>();
        // SAFETY: the pointers end with null.
        unsafe { until_null(std::ptr::with_exposed_provenance(first)) }
    }
}

const _: () = assert!(size_of::<Contents>() == 24 && size_of::<Category>() == 40);
const _: () = assert!(std::mem::offset_of!(CompiledClass, protocols) == 88);
const _: () = assert!(size_of::<MethodList>() == 16 && size_of::<Method>() == 24);
const _: () = assert!(size_of::<IvarList>() == 8 && size_of::<Ivar>() == 24);
