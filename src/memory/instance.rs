//! The birth of an instance.

use super::{observer, teardown};
use crate::class::hierarchy;
use crate::class::selectors::known;
use crate::object::isa::Isa;
use crate::object::{Class, ClassFlags, ClassLayout, Id, Imp, Object, Sel};
use crate::sys::lock_rules::before_user_code;
use crate::sys::report::report;
use std::ptr::NonNull;

const MIN_SIZE: usize = 16;
const MAX_SIZE: usize = isize::MAX as usize;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Usual,
    RawIsa,
}

/// A zeroed, constructed instance with `extra` bytes after its ivars, and a count of 1.
#[inline(always)]
pub fn create(class: Class, extra: usize) -> Option<Object> {
    const UNUSUAL: ClassFlags = ClassFlags::RAW_ISA
        .union(ClassFlags::HAS_CXX_CONSTRUCT)
        .union(ClassFlags::OVER_ALIGNED)
        .union(ClassFlags::WATCHED)
        .union(ClassFlags::RECORDED);
    if class.has(UNUSUAL) || extra > u32::MAX as usize {
        return create_slowly(class, extra, Kind::Usual);
    }
    let size = (class.instance_size() + extra).next_multiple_of(8).max(MIN_SIZE);
    let memory = malloc(size)?;
    // SAFETY: the memory is unused, aligned and of that size.
    Some(unsafe { inhabit(memory, size, Isa::packed(class)) })
}

/// Like `create`, but with a raw isa.
pub fn create_with_raw_isa(class: Class, extra: usize) -> Option<Object> {
    create_slowly(class, extra, Kind::RawIsa)
}

/// Like `create`, but runs no constructors: for a copy.
pub fn create_unconstructed(class: Class, extra: usize) -> Option<Object> {
    allocate(class, extra, Kind::Usual)
}

#[inline(never)]
fn create_slowly(class: Class, extra: usize, kind: Kind) -> Option<Object> {
    /// Frees the instance if a constructor fails or throws.
    struct Unfinished(Object);
    impl Drop for Unfinished {
        fn drop(&mut self) {
            // SAFETY: `run_constructors` has undone its work, and no one else has the instance.
            unsafe { teardown::dispose_destructed(self.0) }
        }
    }
    let object = allocate(hierarchy::linked(class), extra, kind)?;
    let unfinished = Unfinished(object);
    run_constructors(object, class).then(|| {
        std::mem::forget(unfinished);
        object
    })
}

fn allocate(class: Class, extra: usize, kind: Kind) -> Option<Object> {
    let Some(size) = class.instance_size().checked_add(extra).filter(|&size| size < MAX_SIZE)
    else {
        report!(
            "cannot allocate an instance of class {class}: its size of {} bytes plus {extra} extra \
             bytes overflows. The extra size is probably negative or uninitialised",
            class.instance_size()
        );
        return None;
    };
    let size = size.next_multiple_of(8).max(MIN_SIZE);
    let memory = if class.has(ClassFlags::OVER_ALIGNED) {
        // SAFETY: an alignment is a power of two.
        NonNull::new(unsafe { libc::memalign(class.alignment(), size) }.cast())
    } else {
        malloc(size)
    }?;
    let isa = if kind == Kind::RawIsa { Isa::raw(class) } else { first_isa(class) };
    // SAFETY: the block is fresh, aligned and of that size.
    let object = unsafe { inhabit(memory, size, isa) };
    observer::of_lives().inspect(|observer| observer.allocated(object, size));
    Some(object)
}

#[inline(always)]
fn malloc(size: usize) -> Option<NonNull<u8>> {
    // SAFETY: `malloc` has no preconditions.
    NonNull::new(unsafe { libc::malloc(size) }.cast())
}

/// The isa of a new instance.
#[inline]
pub fn first_isa(class: Class) -> Isa {
    if class.has(ClassFlags::RAW_ISA | ClassFlags::META) {
        Isa::raw(class)
    } else {
        Isa::packed(class)
    }
}

/// Zeroes by hand because `calloc` skips glibc's thread cache.
///
/// # Safety
/// `memory` must be 8-aligned and writable for `size` bytes, which is at least [`MIN_SIZE`].
#[inline(always)]
unsafe fn inhabit(memory: NonNull<u8>, size: usize, isa: Isa) -> Object {
    // SAFETY: every write is within `size`. Those of a fixed length overlap to cover the rest.
    unsafe {
        if size <= 32 {
            memory.write_bytes(0, 16);
            memory.add(size - 16).write_bytes(0, 16);
        } else if size <= 64 {
            memory.write_bytes(0, 32);
            memory.add(size - 32).write_bytes(0, 32);
        } else if size <= 128 {
            memory.write_bytes(0, 64);
            memory.add(size - 64).write_bytes(0, 64);
        } else {
            // From offset 8, or the optimiser would make `calloc` of it again.
            memory.add(8).write_bytes(0, size - 8);
        }
        memory.cast::<Isa>().write(isa);
        Object::from_memory(memory)
    }
}

/// Makes an instance in the program's own memory.
///
/// # Safety
/// `memory` must be zeroed, and sized and aligned for the class.
pub unsafe fn construct(class: Class, memory: NonNull<u8>) -> Option<Object> {
    // SAFETY: the caller's promise, and the isa is set before anything reads it.
    let object = unsafe { Object::from_memory(memory) };
    object.isa().store(first_isa(class));
    run_constructors(object, class).then_some(object)
}

/// Runs each class's own `.cxx_construct`, base class first. If one fails or throws, the bases
/// that were built are destructed.
fn run_constructors(object: Object, class: Class) -> bool {
    struct Built(Object, Option<Class>);
    impl Drop for Built {
        fn drop(&mut self) {
            // SAFETY: these classes' constructors have run, and the instance is being given up.
            self.1.inspect(|&base| unsafe { teardown::run_destructors(self.0, base) });
        }
    }
    before_user_code();
    if !class.has(ClassFlags::HAS_CXX_CONSTRUCT) {
        return true;
    }
    if !class.superclass().is_none_or(|base| run_constructors(object, base)) {
        return false;
    }
    let bases = Built(object, class.superclass());
    let is_built = class.own_cxx_construct().is_none_or(|constructor| {
        type Constructor = unsafe extern "C-unwind" fn(Id, Sel) -> Id;
        // SAFETY: that is the signature of `.cxx_construct`.
        unsafe {
            !std::mem::transmute::<Imp, Constructor>(constructor)(object.id(), known::CXX_CONSTRUCT)
                .is_nil()
        }
    });
    if is_built {
        std::mem::forget(bases);
    }
    is_built
}

/// Where the bytes that were asked for beyond an instance's or a class's own begin.
#[inline]
pub fn extra_bytes(object: Object) -> *mut u8 {
    let class = object.class();
    let is_class = class.has(ClassFlags::META);
    let size = if is_class { size_of::<ClassLayout>() } else { class.instance_size() };
    object.memory().as_ptr().wrapping_add(size)
}
