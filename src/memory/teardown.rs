//! The end of an object, in this order: destructors, associations, weak variables, memory.

use super::home::Home;
use super::side_count::SideCount;
use super::{associations, block_count, deferral, observer, packed_count, side_table, weak};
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
        if isa.needs_no_teardown()
            && !isa.class().has(ClassFlags::WATCHED)
            && !deferral::is_active()
        {
            libc::free(object.memory().as_ptr().cast());
        } else {
            // Not rare, but long enough for a jump not to matter.
            std::hint::cold_path();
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
    detach(object, |object| {
        if !(deferral::is_active() && keep_for_waiting_children(object)) {
            // SAFETY: the caller's promise.
            unsafe { free(object) }
        }
    });
}

#[inline(always)]
unsafe fn free(object: Object) {
    // SAFETY: both callers have torn the object down, and own its memory.
    unsafe { libc::free(object.memory().as_ptr().cast()) }
}

#[cold]
#[inline(never)]
fn keep_for_waiting_children(object: Object) -> bool {
    let is_kept = deferral::with_current(|deferral| deferral.keep(object, free_kept)) == Some(true);
    if is_kept && matches!(Home::of(object), Home::Raw) {
        // Teardown has dropped the mark, and a child must not take the object for a new one.
        side_table::lock(object).raw_counts.set(object, SideCount::default().deallocating());
    }
    is_kept
}

/// Frees what a deferral kept. Children may have put it in the tables again, and its class may be gone.
///
/// # Safety
/// Nothing may use the object afterwards.
unsafe fn free_kept(object: Object) {
    release_associations_and(object, |object| {
        clear_side_table(object);
        // SAFETY: the caller's promise.
        unsafe { free(object) }
    });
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
    detach(object, |object| _ = observer::of_lives().inspect(|it| it.destructed(object)));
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

/// Takes the object out of every table of the runtime, and calls `finish`.
#[inline(always)]
fn detach(object: Object, finish: impl Fn(Object)) {
    match Home::of(object) {
        Home::Packed(isa) if !isa.has_side_data() => finish(object),
        Home::Packed(isa) if isa.has_only_weak_references() => {
            weak::clear(side_table::lock(object), object);
            finish(object);
        }
        Home::Block(block) if !block_count::has_side_data(block) => finish(object),
        _ => detach_side_data(object, finish),
    }
}

#[inline(never)]
fn detach_side_data(object: Object, finish: impl Fn(Object)) {
    release_associations_and(
        object,
        #[inline(always)]
        |object| {
            clear_side_table(object);
            if !object.isa().load().is_packed() {
                object.isa().store(Isa::raw(object.class().visible()));
                hidden::dispose(object);
            }
            finish(object);
        },
    );
}

/// `rest` runs even if the `dealloc` of an associated value throws.
#[inline(always)]
fn release_associations_and(object: Object, rest: impl Fn(Object)) {
    struct IfThrown<'a, F: Fn(Object)>(Object, &'a F);
    impl<F: Fn(Object)> Drop for IfThrown<'_, F> {
        fn drop(&mut self) {
            self.1(self.0);
        }
    }
    let isa = object.isa().load();
    if isa.has_associations() || !isa.is_packed() {
        let if_thrown = IfThrown(object, &rest);
        associations::release_all(object.id());
        std::mem::forget(if_thrown);
    }
    rest(object);
}

/// Sets the object's weak variables to nil, and drops its side count.
#[inline(always)]
pub fn clear_side_table(object: Object) {
    #[inline(never)]
    fn clear(object: Object, isa: Isa) {
        let mut table = weak::clear(side_table::lock(object), object);
        if !isa.is_packed() {
            table.raw_counts.set(object, SideCount::default());
        }
    }
    let isa = object.isa().load();
    if isa.is_weakly_referenced() || !isa.is_packed() {
        clear(object, isa);
    }
    if isa.has_side_count() {
        packed_count::take_overflow(object);
    }
}

/// Forgets a class object that is about to be freed.
pub fn detach_class(class: Class) {
    associations::release_all(class.as_object().id());
    clear_side_table(class.as_object());
}
