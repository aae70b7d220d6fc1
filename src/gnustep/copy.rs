//! Base's `NSCopyObject` copies the whole instance, and with a packed isa that includes the count.
//!
//! The runtime exports a definition of its own, which wins under `LD_PRELOAD`. Otherwise Base's
//! wins, so every caller's slot is rebound, and Base's symbol is pointed at ours for `dlsym` and for
//! C libraries, whose loading the runtime does not see. If either cannot be done,
//! all new objects get a raw isa, which is safe to copy.

use crate::class::flags;
use crate::class::ivars::{self, Ownership};
use crate::memory::variable::Variable;
use crate::memory::{count, instance, observer, weak};
use crate::object::{Class, ClassFlags, Id, Object};
use crate::sys::image::{Image, Newcomers, Rebinding};
use std::ffi::c_void;
use std::ptr::{null_mut, with_exposed_provenance_mut};
use std::sync::atomic::{AtomicPtr, AtomicUsize, Ordering::Relaxed};

pub(super) const NAME: &str = "NSCopyObject";

/// Base's `GSDebugAllocationAdd`, which keeps its statistics. Accessed relaxed: it points to code.
static RECORD_ALLOCATION: AtomicPtr<c_void> = AtomicPtr::new(null_mut());

/// Base's own `NSCopyObject`, or zero. Accessed relaxed, under the dynamic linker's lock.
static ORIGINAL: AtomicUsize = AtomicUsize::new(0);

pub(super) fn adapt_to(base: &Image) {
    ORIGINAL.store(base.definition(NAME).unwrap_or(0), Relaxed);
    if let Some(record) = base.definition("GSDebugAllocationAdd") {
        RECORD_ALLOCATION.store(with_exposed_provenance_mut(record), Relaxed);
    }
    // SAFETY: it has that function's signature and contract.
    let is_redefined = unsafe { base.redefine(&[(NAME, copy_object as *const ())]) };
    // Base is itself a caller, so having no slot means that it binds its calls directly.
    if rebind(base) != Rebinding::Done || !is_redefined {
        flags::add_to_every_class(ClassFlags::RAW_ISA);
    }
}

pub(super) fn rebind_new_callers() {
    static CALLERS: Newcomers = Newcomers::new();
    let mut refused = false;
    CALLERS.for_each(|image| refused |= rebind(image) == Rebinding::Refused);
    if refused {
        flags::add_to_every_class(ClassFlags::RAW_ISA);
    }
}

fn rebind(caller: &Image) -> Rebinding {
    let original = Some(ORIGINAL.load(Relaxed)).filter(|&address| address != 0);
    // SAFETY: it has that function's signature and contract.
    unsafe { caller.rebind(NAME, original, copy_object as *const ()) }
}

/// A bitwise copy with a count of 1. As with Base's, it does not retain what its ivars refer to.
///
/// # Safety
/// The original must have `extra_bytes` after its ivars.
pub unsafe extern "C-unwind" fn copy_object(
    original: Id,
    extra_bytes: usize,
    _zone: *mut c_void,
) -> Id {
    const ISA: usize = size_of::<Class>();
    let Some(original) = original.object() else { return original };
    let class = original.class().visible();
    let Some(copy) = instance::create(class, extra_bytes) else { return Id::NIL };
    let size = class.instance_size() + extra_bytes;
    // SAFETY: both objects have that size, and the copy is new.
    unsafe {
        copy.memory().add(ISA).copy_from_nonoverlapping(original.memory().add(ISA), size - ISA);
        share_weak_ivars(original, copy);
    }
    observer::tell(|observer| observer.copied_bitwise(copy));
    // SAFETY: it is null or `GSDebugAllocationAdd`, which takes a class and its new instance.
    unsafe {
        type Record = Option<unsafe extern "C-unwind" fn(Class, Object)>;
        let record = std::mem::transmute::<*mut c_void, Record>(RECORD_ALLOCATION.load(Relaxed));
        record.inspect(|record| record(class, copy));
    }
    copy.id()
}

/// Copied bytes would never be cleared. The caller may use them as they are, or overwrite them
/// without a weak call, and only a movable slot allows both.
///
/// # Safety
/// The two must be of one class, and `copy` this thread's alone.
unsafe fn share_weak_ivars(original: Object, copy: Object) {
    let ivars = copy.class().ancestry().flat_map(ivars::own);
    for ivar in ivars.filter(|ivar| ivar.ownership() == Ownership::Weak) {
        for index in 0..ivar.size() / size_of::<Id>() {
            let offset = (ivar.offset() + index * size_of::<Id>()).cast_signed();
            // SAFETY: the ivar is a weak variable, or an array of them, in both objects.
            let [from, to] = [original, copy].map(|it| unsafe { Variable::in_object(it, offset) });
            let referent = weak::load_retained(from);
            weak::movable::init(to, referent);
            count::release(referent);
        }
    }
}
