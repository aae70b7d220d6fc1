//! Sending the message behind `for (... in ...)`.
//!
//! The loop takes any change of one word for a mutation. Immutable collections, GNUstep's among
//! them, often name their own first word, which in a packed isa changes with every retain.

use crate::class::lookup::find;
use crate::object::{Id, Imp, Sel};
use std::ffi::c_ulong;
use std::mem::transmute;

/// The start of `NSFastEnumerationState`.
#[repr(C)]
pub struct State {
    position: c_ulong,
    items: *mut Id,
    mutations: *const c_ulong,
}

type Enumerate = unsafe extern "C-unwind" fn(Id, Sel, *mut State, *mut Id, usize) -> usize;

static NEVER_MUTATED: c_ulong = 0;

#[inline(always)]
pub(super) fn wrapper() -> Imp {
    // SAFETY: an `Imp` is cast back to its real signature before a call.
    unsafe { transmute::<Enumerate, Imp>(call_and_hide_isa) }
}

#[inline(never)]
pub unsafe extern "C-unwind" fn call_and_hide_isa(
    receiver: Id,
    selector: Sel,
    state: *mut State,
    buffer: *mut Id,
    capacity: usize,
) -> usize {
    let Some(method) = receiver.class().and_then(|class| find(class, selector)) else { return 0 };
    // SAFETY: the method has this signature, and the sender passes null or a state.
    unsafe {
        let enumerate = transmute::<Imp, Enumerate>(method.imp());
        let count = enumerate(receiver, selector, state, buffer, capacity);
        if count != 0 && !state.is_null() && (*state).mutations.addr() == receiver.bits() {
            (*state).mutations = &NEVER_MUTATED;
        }
        count
    }
}
