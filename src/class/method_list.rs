//! Methods and their lists, as the compiler lays them out.

use crate::object::{Class, Imp, Sel};
use std::ffi::{CStr, c_char, c_void};
use std::ptr::NonNull;
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

#[repr(C)]
pub struct MethodLayout {
    imp: AtomicPtr<c_void>,
    selector: Sel,
    extended_types: *const c_char,
}

impl MethodLayout {
    pub fn new(selector: Sel, imp: Imp) -> Self {
        Self::with_types(selector, imp, selector.types().unwrap_or(c"").as_ptr())
    }

    pub fn with_types(selector: Sel, imp: Imp, extended_types: *const c_char) -> Self {
        Self { imp: AtomicPtr::new(imp as *mut c_void), selector, extended_types }
    }
}

/// A method that stays valid for as long as it is used. It is also libobjc2's `objc_slot2`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[repr(transparent)]
pub struct Method(NonNull<MethodLayout>);

// SAFETY: only the implementation changes, and that is atomic.
unsafe impl Send for Method {}

impl Method {
    /// # Safety
    /// `address` must be zero, or keep this type's promise.
    #[inline(always)]
    pub unsafe fn from_address(address: usize) -> Option<Self> {
        NonNull::new(std::ptr::with_exposed_provenance_mut(address)).map(Self)
    }

    #[inline(always)]
    pub fn address(self) -> usize {
        self.0.as_ptr().expose_provenance()
    }

    #[inline(always)]
    fn layout(&self) -> &MethodLayout {
        // SAFETY: the type promises a valid method.
        unsafe { self.0.as_ref() }
    }

    #[inline(always)]
    pub fn imp(self) -> Imp {
        // Acquire: pairs with `set_imp`, and publishes whatever the new code relies on.
        // SAFETY: a method always has code.
        unsafe { std::mem::transmute::<*mut c_void, Imp>(self.layout().imp.load(Acquire)) }
    }

    pub(super) fn set_imp(self, imp: Imp) {
        // Release: pairs with `imp`.
        self.layout().imp.store(imp as *mut c_void, Release);
    }

    #[inline(always)]
    pub fn selector(self) -> Sel {
        self.layout().selector
    }

    /// The selector and the extended signature, which lie side by side.
    pub fn description(self) -> *mut c_void {
        self.0.as_ptr().wrapping_byte_add(std::mem::offset_of!(MethodLayout, selector)).cast()
    }

    /// The plain signature, with no class names in it. Empty for a method added without one.
    pub fn types(self) -> &'static CStr {
        self.selector().types().unwrap_or(c"")
    }
}

#[repr(C)]
pub struct ListHeader {
    next: AtomicPtr<ListHeader>,
    count: i32,
    stride: usize,
}

const _: () = assert!(size_of::<ListHeader>() == 24 && size_of::<MethodLayout>() == 24);

/// The list that holds a method added at run time.
#[repr(C)]
pub(super) struct SingleList(ListHeader, MethodLayout);

// SAFETY: its pointers lead to constant strings and to other lists.
unsafe impl Send for SingleList {}

impl SingleList {
    pub(super) fn new(selector: Sel, imp: Imp) -> Self {
        let stride = size_of::<MethodLayout>();
        let header = ListHeader { next: AtomicPtr::default(), count: 1, stride };
        Self(header, MethodLayout::new(selector, imp))
    }
}

/// A list that lives as long as its class. A class's lists form a chain that grows at its head
/// under the class lock, and is read without it.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct MethodList(NonNull<ListHeader>);

impl MethodList {
    pub(super) fn single(list: NonNull<SingleList>) -> Self {
        Self(list.cast())
    }

    /// A list of the first `count` of `methods`, which is never freed.
    pub fn permanent(count: usize, methods: impl Iterator<Item = MethodLayout>) -> Self {
        // The header takes the room of one method.
        let room = Box::leak(Box::<[MethodLayout]>::new_uninit_slice(1 + count));
        let count = room[1..].iter_mut().zip(methods).map(|(to, from)| _ = to.write(from)).count();
        let (next, stride) = (AtomicPtr::default(), size_of::<MethodLayout>());
        let list = NonNull::from_mut(room).cast();
        // SAFETY: a header has the size and alignment of a method.
        unsafe { list.write(ListHeader { next, count: count as i32, stride }) };
        Self(list)
    }

    fn header(&self) -> &ListHeader {
        // SAFETY: the type promises a valid list.
        unsafe { self.0.as_ref() }
    }

    pub fn methods(self) -> impl Iterator<Item = Method> + Clone {
        let (count, stride) = (self.header().count.max(0) as usize, self.header().stride);
        // SAFETY: `count` entries follow the header, `stride` bytes apart.
        (0..count).map(move |i| Method(unsafe { self.0.add(1).byte_add(i * stride).cast() }))
    }

    /// The caller must hold the class lock.
    pub fn prepend_to(self, class: Class) {
        let head = &class.layout().methods;
        // Relaxed: the lock orders the writers, and the next store publishes the link.
        self.header().next.store(head.load(Relaxed).cast(), Relaxed);
        // Release: pairs with `own_methods`.
        head.store(self.0.as_ptr().cast(), Release);
    }
}

/// The class's own methods, the newest list first.
pub(super) fn own_methods(class: Class) -> impl Iterator<Item = Method> + Clone {
    // Acquire: pairs with `prepend_to`, and covers the links that follow.
    let first = NonNull::new(class.layout().methods.load(Acquire).cast()).map(MethodList);
    std::iter::successors(first, |list| {
        NonNull::new(list.header().next.load(Relaxed)).map(MethodList)
    })
    .flat_map(MethodList::methods)
}
