//! From GCC's classes and categories to the runtime's, which have another layout.
//!
//! Nothing here reads a method's name. Its selector is registered when it is first needed, and that
//! is most of what makes start-up quick.

use super::layout::{self, Category, CompiledClass};
use crate::class::encoding::{Cursor, Type};
use crate::class::ivars::{self, IvarLayout};
use crate::class::method_list::{MethodLayout, MethodList};
use crate::class::protocol::adoption;
use crate::class::{deferred, methods};
use crate::object::{Class, ClassFlags, Sel};
use std::sync::atomic::Ordering::Relaxed;

/// Compiled code reads the isa, and the root class allocates and counts for itself.
pub const CLASS_FLAGS: ClassFlags = ClassFlags::RAW_ISA
    .union(ClassFlags::CUSTOM_COUNTING)
    .union(ClassFlags::CUSTOM_ALLOC)
    .union(ClassFlags::CUSTOM_INIT);

/// The class that stands for `compiled`. It gets its members from [`complete`].
pub fn class(compiled: &'static CompiledClass, superclass: Option<Class>) -> Class {
    let (name, size) = (compiled.name.as_ptr(), compiled.instance_size.max(size_of::<Class>()));
    // SAFETY: the name is a constant string of a pinned image.
    let class =
        unsafe { deferred::create(name, superclass, size, CLASS_FLAGS, compiled.address()) };
    for (from, to) in [(compiled, class), (compiled.metaclass(), class.metaclass())] {
        // Relaxed, both: the class lock publishes them with the class's name.
        from.superclass.store(to.layout().superclass.load(Relaxed), Relaxed);
        if let Some(protocols) = from.protocols {
            to.layout().protocols.store(protocols.as_ptr(), Relaxed);
        }
    }
    class
}

/// Gives a class from [`class`] its methods and ivars, as it is linked.
pub fn complete(class: Class, source: usize) {
    // SAFETY: it is the source that `class` gave.
    let compiled = unsafe { CompiledClass::at(source) };
    for (from, to) in [(compiled, class), (compiled.metaclass(), class.metaclass())] {
        method_list(from.method_lists()).prepend_to(to);
    }
    ivars::set_fixed(class, compiled.ivars().iter().map(ivar));
}

fn method_list(lists: impl Iterator<Item = &'static layout::MethodList> + Clone) -> MethodList {
    let convert = |method: &'static layout::Method| {
        MethodLayout::with_types(Sel::new(&method.selector), method.imp, method.selector.types)
    };
    let count = lists.clone().map(|list| list.methods().len()).sum();
    MethodList::permanent(count, lists.flat_map(|list| list.methods()).map(convert))
}

/// GCC records no size. One that the type does not give is zero, so that nothing reads the ivar.
fn ivar(compiled: &'static layout::Ivar) -> IvarLayout {
    // SAFETY: both strings are null or constant.
    unsafe {
        let size = Cursor::from_ptr(compiled.types)
            .and_then(|types| Type::parse(types).and_then(Type::size).ok());
        IvarLayout::fixed(compiled.name, compiled.types, &compiled.offset, size.unwrap_or(0))
    }
}

pub fn attach(category: &'static Category, class: Class) {
    let lists = [category.instance_methods, category.class_methods];
    let is_deferred = deferred::amend_source(class, |source| {
        // SAFETY: it is the source that `class` gave.
        let compiled = unsafe { CompiledClass::at(source) };
        for (owner, list) in [compiled, compiled.metaclass()].into_iter().zip(lists) {
            if let Some(list) = list {
                owner.prepend(list);
            }
        }
    });
    for (owner, list) in [class, class.metaclass()].into_iter().zip(lists) {
        if let Some(list) = list.filter(|_| !is_deferred) {
            methods::attach(owner, method_list(std::iter::once(list)));
        }
    }
    if let Some(list) = category.protocols {
        adoption::attach(class, list);
    }
}
