//! The end of an object, in this order: destructors, associations, weak variables, memory.

use super::root::Home;
use super::side_count::SideCount;
use super::{associations, block_count, observer, side_table, weak};
use crate::class::hidden;
use crate::class::selectors::known;
use crate::object::block::Block;
use crate::object::isa::Isa;
use crate::object::{Class, ClassFlags, Id, Imp, Object, Sel};
use crate::sys::lock_rules::before_user_code;

/// Tears the object down and frees it.
///
/// # Safety
/// The runtime must have allocated it, and nothing may use it afterwards.
#[inline(always)]
pub unsafe fn dispose(object: Object) {
    #[inline(never)]
    unsafe extern "C-unwind" fn with_teardown(object: Object) {
        // SAFETY: `dispose`'s contract.
        unsafe {
            run_own_destructors(object);
            dispose_destructed(object);
        }
    }
    let isa = object.isa().load();
    // SAFETY: the caller's promise.
    unsafe {
        if isa.needs_no_teardown() && !isa.class().has(ClassFlags::WATCHED) {
            libc::free(object.memory().as_ptr().cast());
        } else {
            with_teardown(object);
        }
    }
}

/// `dispose`, for an object whose destructors have run or must not.
///
/// # Safety
/// As for `dispose`.
#[inline(always)]
pub(super) unsafe fn dispose_destructed(object: Object) {
    detach(object);
    if !observer::current().is_some_and(|observer| observer.keeps_memory(object)) {
        // SAFETY: the caller's promise.
        unsafe { libc::free(object.memory().as_ptr().cast()) }
    }
}

/// # Safety
/// The block must have had its last release.
#[inline(never)]
pub(super) unsafe fn dispose_block(block: Block) {
    before_user_code();
    // SAFETY: the caller's promise; heap blocks come from `malloc`.
    unsafe {
        block.dispose_of_captures();
        dispose_destructed(block.object());
    }
}

/// Tears the object down, and leaves its memory to the program.
///
/// # Safety
/// Nothing may use the object afterwards.
pub unsafe fn destruct(object: Object) {
    // SAFETY: the caller's promise.
    unsafe { run_own_destructors(object) };
    detach(object);
    observer::tell(|observer| observer.destructed(object));
}

#[inline(always)]
unsafe fn run_own_destructors(object: Object) {
    let isa = object.isa().load();
    if isa.has_cxx_destructor() || !isa.is_packed() {
        // SAFETY: the object is being torn down.
        unsafe { run_destructors(object, isa.class()) }
    }
}

/// Runs the `.cxx_destruct` of `class`, and then of each superclass.
///
/// # Safety
/// The ivars of those classes must be constructed, and not be used again.
#[inline(always)]
pub(super) unsafe fn run_destructors(object: Object, class: Class) {
    type Destructor = unsafe extern "C-unwind" fn(Id, Sel);
    before_user_code();
    let classes = class.ancestry().take_while(|class| class.has(ClassFlags::HAS_CXX_DESTRUCT));
    for destructor in classes.filter_map(Class::own_cxx_destruct) {
        // SAFETY: that is the signature of `.cxx_destruct`.
        unsafe {
            std::mem::transmute::<Imp, Destructor>(destructor)(object.id(), known::CXX_DESTRUCT)
        }
    }
}

/// Takes the object out of every table of the runtime.
#[inline(always)]
fn detach(object: Object) {
    match Home::of(object) {
        Home::Inline(isa) if !isa.has_side_data() => {}
        Home::Block(block) if !block_count::has_side_data(block) => {}
        _ => detach_side_data(object),
    }
}

#[inline(never)]
fn detach_side_data(object: Object) {
    let isa = object.isa().load();
    if isa.has_associations() || !isa.is_packed() {
        associations::release_all(object.id());
    }
    clear_side_table(object);
    if !object.isa().load().is_packed() {
        object.isa().store(Isa::raw(object.class().visible()));
        hidden::dispose(object);
    }
}

/// Sets the object's weak variables to nil, and drops its side count.
#[inline(always)]
pub fn clear_side_table(object: Object) {
    let isa = object.isa().load();
    let may_have_count = isa.has_side_count() || !isa.is_packed();
    if may_have_count || isa.is_weakly_referenced() {
        let mut table = weak::clear(side_table::lock(object), object);
        if may_have_count {
            table.set_count(object, SideCount::default());
        }
    }
}

/// Forgets a class object that is about to be freed.
pub fn detach_class(class: Class) {
    associations::release_all(class.as_object().id());
    clear_side_table(class.as_object());
}
