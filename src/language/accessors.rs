//! The accessors that clang synthesises for properties.

use super::synchronized;
use crate::class::selectors::known;
use crate::dispatch::optional::Answer;
use crate::dispatch::send::{send, send_with};
use crate::memory::pins::Pins;
use crate::memory::variable::Variable;
use crate::memory::{count, fast_path, observer, pinned_count, strong};
use crate::object::{ClassFlags, Id};
use crate::sys::report::fatal;
use crate::sys::stripes::{Stripe, Striped, striped};
use std::ffi::c_void;
use std::num::NonZeroUsize;

/// Guards atomic object properties, by the ivar's address.
pub static OBJECT_LOCKS: Striped<Pins> = striped!(Pins::new());
pub static STRUCT_LOCKS: Striped<()> = striped!(());

/// The value of an atomic property, retained.
#[inline(always)]
pub fn get_atomic(ivar: Variable) -> Id {
    #[inline(never)]
    extern "C-unwind" fn slowly(ivar: Variable) -> Id {
        let pins = OBJECT_LOCKS.lock(ivar.address().get());
        let value = ivar.get();
        pinned_count::retain_and_unlock(pins, value);
        value
    }
    let retain_value = |_: &mut Pins| {
        let value = ivar.get();
        let retain = |object| fast_path::retained(object, ClassFlags::SLOW_COUNTING);
        value.object().is_none_or(retain).then_some(value)
    };
    // SAFETY: the program calls a getter with no lock held, and the closure touches only an isa.
    let retained =
        unsafe { OBJECT_LOCKS.get(Stripe::of(ivar.address().get())).if_free(retain_value) };
    retained.flatten().unwrap_or_else(|| slowly(ivar))
}

/// How a setter comes to own its argument.
#[derive(Clone, Copy)]
pub enum Taking {
    Retain,
    Copy,
    MutableCopy,
}

impl Taking {
    #[inline(always)]
    fn take(self, value: Id) -> Id {
        let no_zone = std::ptr::null::<c_void>();
        let Some(class) = value.class() else { return value };
        // SAFETY: each of these methods returns an object, and the `WithZone:` ones take a pointer.
        unsafe {
            match self {
                Self::Retain => count::retain(value),
                Self::MutableCopy => send_with(value, known::MUTABLE_COPY_WITH_ZONE, no_zone),
                Self::Copy => match Answer::of(class, value, known::COPY_WITH_ZONE) {
                    Some(answer) => answer.get_with(no_zone),
                    // libobjc2 sends `copy`, so a class written for it may have nothing else.
                    None => Answer::of(class, value, known::COPY)
                        .map_or_else(|| copy(value), |answer| answer.get()),
                },
            }
        }
    }
}

/// `[value copy]`.
#[inline(never)]
pub fn copy(value: Id) -> Id {
    // SAFETY: `-copy` takes nothing and returns an object.
    unsafe { send(value, known::COPY) }
}

#[inline(always)]
pub fn set_nonatomic(ivar: Variable, value: Id, taking: Taking) {
    match taking {
        Taking::Retain => drop(strong::store(ivar, value)),
        _ => strong::store_owned(ivar, taking.take(value)),
    }
}

#[inline(always)]
pub fn set_atomic(ivar: Variable, value: Id, taking: Taking) {
    if matches!(taking, Taking::Retain) && ivar.get() == value {
        return;
    }
    let new = taking.take(value);
    observer::tell(|observer| observer.replacing(ivar, ivar.get(), new));
    let pins = OBJECT_LOCKS.lock(ivar.address().get());
    let old = ivar.get();
    ivar.set(new);
    pinned_count::unlock_and_release(pins, old);
}

/// Copies `size` bytes while holding the locks of the two `guarded` addresses, if there are any.
///
/// # Safety
/// `from` must be readable, and `to` writable, for `size` bytes.
#[inline(always)]
pub unsafe fn copy_struct(
    to: *mut c_void,
    from: *const c_void,
    size: isize,
    guarded: Option<[usize; 2]>,
) {
    let Ok(size) = usize::try_from(size) else {
        fatal!("cannot copy a struct property of {size} bytes: the size is negative or overflowed");
    };
    // SAFETY: the caller's promise.
    let copy = || unsafe { std::ptr::copy(from.cast::<u8>(), to.cast(), size) };
    let Some([a, b]) = guarded else { return copy() };
    let _locks = STRUCT_LOCKS.lock_pair(Stripe::of(a), Stripe::of(b));
    copy();
}

/// Runs a C++ copy while holding the `guarded` addresses. That is user code, so the locks are
/// those of `@synchronized`, which are recursive and belong to one address each.
pub fn copy_cxx_object(mut guarded: [usize; 2], copy: impl FnOnce()) {
    guarded.sort_unstable();
    let _held = guarded.map(|address| NonZeroUsize::new(address).map(synchronized::Scope::enter));
    copy();
}
