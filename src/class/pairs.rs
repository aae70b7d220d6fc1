//! Classes made at run time.

use super::cache::{GATE, memory};
use super::method_list::own_methods;
use super::table::{CLASSES, Classes, Origin};
use super::{memos, selectors};
use crate::object::isa::Isa;
use crate::object::{Class, ClassFlags, ClassLayout, Imp};
use crate::sys::heap;
use crate::sys::report::report;
use crate::sys::table::shrink_if_sparse;
use std::ffi::{CStr, c_char};
use std::ptr::NonNull;
use std::sync::atomic::Ordering::Relaxed;

/// A method's name, code and types.
pub type MethodDefinition<'a> = (&'a CStr, Imp, &'a CStr);

/// A class with its metaclass, open to methods and ivars until [`register`]. Absent if the name is
/// taken, the superclass is a metaclass, or there is no memory for `extra` bytes after each.
pub fn allocate(superclass: Option<Class>, name: &CStr, extra: usize) -> Option<Class> {
    let mut classes = CLASSES.lock();
    if classes.holder_of(name.to_bytes()).is_some() {
        return None;
    }
    if let Some(superclass) = superclass {
        if superclass.has(ClassFlags::META) {
            return None;
        }
        classes.link(superclass);
    }
    let name = name.to_owned();
    // SAFETY: the class keeps its name, and is freed together with its metaclass.
    let (class, metaclass) = unsafe {
        let class = classes.allocate_structure(name.as_ptr(), ClassFlags::LOADED, extra)?;
        let Some(meta) = classes.allocate_structure(name.as_ptr(), ClassFlags::META, extra) else {
            classes.free_structure(class);
            return None;
        };
        (class, meta)
    };
    classes.keep(class, name);
    // Relaxed: nothing else can see the class yet.
    class.layout().isa.store(metaclass.as_ptr(), Relaxed);
    class
        .layout()
        .superclass
        .store(superclass.map_or(std::ptr::null_mut(), Class::as_ptr), Relaxed);
    classes.link_pair(class);
    classes.publish_pair(class);
    classes.state(class).origin = Origin::UnderConstruction;
    // What a compiled superclass leaves as padding is not ours to use.
    classes.state(class).ivars_end = class.instance_size();
    Some(class)
}

/// Finishes a class from [`allocate`]. False, after a report, if it cannot be found by its name.
pub fn register(class: Class) -> bool {
    let mut classes = CLASSES.lock();
    let origin = &mut classes.state(class).origin;
    if *origin != Origin::UnderConstruction {
        report!(
            "objc_registerClassPair: class {class} is registered already, or did not come from \
             objc_allocateClassPair"
        );
        return false;
    }
    *origin = Origin::Allocated;
    classes.state(class).ivar_names = None;
    classes.seal(class);
    let entered = classes.enter_name(class);
    if entered.is_err() {
        report!("objc_registerClassPair: another class has taken the name {class}, and keeps it");
    }
    entered.is_ok()
}

/// Gives a class from `ClassLayout::for_class` its methods, and enters its name if that is free.
/// Call it once, before the class is used.
pub fn define_static(
    class: Class,
    instance_methods: &[MethodDefinition],
    class_methods: &[MethodDefinition],
) {
    let mut classes = CLASSES.lock();
    for (owner, methods) in [(class, instance_methods), (class.metaclass(), class_methods)] {
        for &(name, imp, types) in methods {
            classes.add_method(owner, selectors::register(name, Some(types)), imp);
        }
    }
    classes.link(class);
    let _ = classes.enter_name(class);
}

/// Whether the class came from [`allocate`].
pub fn is_allocated(class: Class) -> bool {
    CLASSES.lock().state(class).origin != Origin::Static
}

/// Whether the class came from [`allocate`], and has not been through [`register`].
pub fn is_under_construction(class: Class) -> bool {
    CLASSES.lock().state(class).origin == Origin::UnderConstruction
}

/// Whether [`dispose`] would free the class. If not, it reports why.
pub fn may_dispose(class: Class) -> bool {
    CLASSES.lock().may_dispose(class)
}

/// Frees a class from [`allocate`], unless it has subclasses.
///
/// # Safety
/// Nothing may use the class, its metaclass or an instance again.
pub unsafe fn dispose(class: Class) {
    let mut classes = CLASSES.lock();
    if classes.may_dispose(class) {
        classes.remove_name(class);
        // SAFETY: both came from `allocate_structure`, and the caller is done with them.
        unsafe {
            classes.free(class.metaclass());
            classes.free(class);
        }
    }
}

impl Classes {
    /// # Safety
    /// `name` must be a string that outlives the class, which needs a metaclass before it is used.
    pub(super) unsafe fn allocate_structure(
        &mut self,
        name: *const c_char,
        flags: ClassFlags,
        extra: usize,
    ) -> Option<Class> {
        let size = size_of::<ClassLayout>().checked_add(extra).filter(|&it| it as isize > 0)?;
        // SAFETY: each block is zeroed, and is large and aligned enough for the structure.
        unsafe {
            let class_in = |block: NonNull<u8>| {
                block.cast().write(ClassLayout::blank(name, flags));
                Class::from_layout(block.cast())
            };
            let class = class_in(NonNull::new(heap::allocate_as_root(size))?);
            if Isa::can_hold(class) {
                return Some(class);
            }
            // With memory tagging, `malloc` puts a tag in the bits where an isa has its count.
            libc::free(class.as_ptr().cast());
            let class = class_in(memory::map(size)?);
            self.state(class).mapped_size = size;
            Some(class)
        }
    }

    /// # Safety
    /// The class must come from `allocate_structure`, and never be used again.
    unsafe fn free_structure(&mut self, class: Class) {
        let mapped_size = self.state(class).mapped_size;
        // SAFETY: the caller's promise.
        unsafe {
            self.drop_state(class);
            match mapped_size {
                0 => libc::free(class.as_ptr().cast()),
                size => memory::unmap(class.as_object().memory(), size),
            }
        }
    }

    fn may_dispose(&mut self, class: Class) -> bool {
        let state = self.state(class);
        if state.origin == Origin::Static || class.has(ClassFlags::HIDDEN) {
            report!("objc_disposeClassPair: {class} did not come from objc_allocateClassPair");
            return false;
        }
        let subclass = state.subclasses.iter().find(|subclass| !subclass.has(ClassFlags::META));
        if let Some(subclass) = subclass {
            report!(
                "objc_disposeClassPair: {class} is kept, since {subclass} still inherits from it"
            );
        }
        subclass.is_none()
    }

    /// # Safety
    /// The class must come from `allocate_structure`, be linked, and never be used again.
    pub(super) unsafe fn free(&mut self, class: Class) {
        self.detach_from_superclass(class);
        for method in own_methods(class) {
            self.method_owners.remove(&method);
        }
        shrink_if_sparse(&mut self.method_owners);
        // A later class may get this address, and programs key their caches by it.
        self.advance_version();
        // SAFETY: the caller's promise.
        unsafe {
            memos::free_all(&mut GATE.enter(), class);
            self.free_structure(class);
        }
    }
}
