//! A carrier's hold on its object, and which handlers the object suits.

use crate::memory::variable::Variable;
use crate::memory::{count, observer, weak};
use crate::object::{ClassFlags, Id, Name};
use std::ptr::NonNull;

/// Keeps a thrown object alive, so that a pool popped during unwinding cannot free it.
///
/// libobjc2 does not retain thrown objects, and programs written for it may destroy one outright in
/// their handler. A weak variable notices that, and the release is then left out.
#[repr(C)]
pub struct Payload {
    /// First, so that C++ sees the payload as a value of type `id`.
    object: Id,
    watch: Id,
    is_watched: bool,
}

impl Payload {
    /// # Safety
    /// `payload` must stay valid for as long as the result is used or registered.
    unsafe fn watch(payload: *mut Self) -> Variable {
        // SAFETY: the caller's promise.
        unsafe {
            Variable::at(NonNull::new_unchecked(&raw mut (*payload).watch).expose_provenance())
        }
    }

    /// The checks are told of it, so that they pair its retain with its own release.
    ///
    /// # Safety
    /// As for `watch`.
    unsafe fn object(payload: *mut Self) -> Variable {
        // SAFETY: the caller's promise, and the object comes first.
        unsafe { Variable::at(NonNull::new_unchecked(payload).expose_provenance()) }
    }

    /// # Safety
    /// `payload` must be writable, and stay where it is until it is emptied.
    pub unsafe fn fill(payload: *mut Self, object: Id) {
        count::retain(object);
        // SAFETY: the caller's promise.
        observer::tell(|it| it.replacing(unsafe { Self::object(payload) }, Id::NIL, object));
        // A class that counts for itself would be asked about the weak variable, and may refuse.
        let is_watched =
            object.object().is_some_and(|object| !object.class().has(ClassFlags::CUSTOM_COUNTING));
        // SAFETY: the caller's promise.
        unsafe {
            payload.write(Self { object, watch: Id::NIL, is_watched });
            if is_watched {
                weak::init(Self::watch(payload), object);
            }
        }
    }

    /// # Safety
    /// `payload` must be filled, and not be used again.
    pub unsafe extern "C-unwind" fn empty(payload: *mut Self) {
        // SAFETY: the caller's promise.
        unsafe {
            if (*payload).is_watched {
                let watch = Self::watch(payload);
                let survivor = weak::load_retained(watch);
                weak::destroy(watch);
                if survivor.is_nil() {
                    return;
                }
                count::release(survivor);
            }
            observer::tell(|it| it.replacing(Self::object(payload), (*payload).object, Id::NIL));
            count::release((*payload).object);
        }
    }
}

/// Whether a handler for the class called `name` takes `object`.
pub fn is_kind_of(object: Id, name: Name) -> bool {
    // A metaclass has its class's name, but a class is no instance of itself.
    let mut classes = object.class().into_iter().flat_map(|class| class.ancestry());
    classes.any(|class| !class.has(ClassFlags::META) && class.unmeasured_name() == name)
}
