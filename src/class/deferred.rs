//! Classes that stand for a structure of another layout, and get their methods and ivars from it
//! only when they are linked. A program uses few of the classes that its libraries define.

use super::table::CLASSES;
use crate::object::{Class, ClassFlags, ClassLayout};
use once_cell::race::OnceBox;
use std::ffi::c_char;
use std::mem::offset_of;
use std::sync::atomic::Ordering::Relaxed;

#[repr(C)]
struct Pair {
    class: ClassLayout,
    metaclass: ClassLayout,
    source: usize,
}

/// Fills in a class and its metaclass from their source. It runs under the class lock.
type Complete = fn(Class, usize);

static COMPLETE: OnceBox<Complete> = OnceBox::new();

pub fn complete_with(complete: Complete) {
    COMPLETE.get_or_init(|| Box::new(complete));
}

/// A class and metaclass that are never freed, and so far have only their names and relatives.
///
/// # Safety
/// `name` must be a terminated string that lasts for ever.
pub unsafe fn create(
    name: *const c_char,
    superclass: Option<Class>,
    instance_size: usize,
    flags: ClassFlags,
    source: usize,
) -> Class {
    let flags = flags | ClassFlags::DEFERRED | ClassFlags::AWAITS_INITIALIZE;
    // SAFETY: the caller's promise.
    let [class, metaclass] = [ClassFlags::LOADED, ClassFlags::META]
        .map(|kind| unsafe { ClassLayout::blank(name, flags | kind) });
    let pair: &'static Pair = Box::leak(Box::new(Pair { class, metaclass, source }));
    std::ptr::from_ref(pair).expose_provenance();
    let [class, metaclass] = [&pair.class, &pair.metaclass].map(Class::from_static);
    // Relaxed, all: nothing else can see the pair yet.
    pair.class.isa.store(metaclass.as_ptr(), Relaxed);
    pair.class.superclass.store(superclass.map_or(std::ptr::null_mut(), Class::as_ptr), Relaxed);
    pair.class.instance_size.store(instance_size as isize, Relaxed);
    let root = class.ancestry().last().unwrap_or(class);
    pair.metaclass.isa.store(root.metaclass().as_ptr(), Relaxed);
    pair.metaclass.superclass.store(superclass.map_or(class, Class::metaclass).as_ptr(), Relaxed);
    class
}

fn pair_of(class: Class) -> Option<&'static Pair> {
    if !class.has(ClassFlags::DEFERRED) {
        return None;
    }
    let offset = if class.has(ClassFlags::META) { offset_of!(Pair, metaclass) } else { 0 };
    // SAFETY: only `create` sets the flag, on the two halves of a pair that it leaks.
    Some(unsafe { &*std::ptr::with_exposed_provenance(class.address() - offset) })
}

/// The class of a deferred metaclass. Anything else is returned as it is.
pub(super) fn instance_side(class: Class) -> Class {
    pair_of(class).map_or(class, |pair| Class::from_static(&pair.class))
}

/// The address of the structure that the compiler emitted, which tells the class's image.
pub fn compiled_address(class: Class) -> usize {
    pair_of(class).map_or(class.address(), |pair| pair.source)
}

/// Called once for each class, as it is linked.
pub(super) fn complete(class: Class) {
    if let Some((pair, complete)) = pair_of(class).zip(COMPLETE.get()) {
        complete(class, pair.source);
    }
}

/// Lets `amend` change the source under the class lock, unless the class has been completed.
pub fn amend_source(class: Class, amend: impl FnOnce(usize)) -> bool {
    let _classes = CLASSES.lock();
    let pair = pair_of(class).filter(|_| !class.has(ClassFlags::REGISTERED));
    if let Some(pair) = pair {
        amend(pair.source);
    }
    pair.is_some()
}
