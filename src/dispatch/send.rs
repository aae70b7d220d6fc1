//! Messages from the runtime itself. They read the cache inline, as `objc_msgSend` does.

use super::lookup::{self, Message};
use crate::object::{Id, Imp, Sel};
use std::mem::transmute;

#[inline(always)]
fn route(receiver: Id, selector: Sel) -> (Id, Imp) {
    #[cold]
    #[inline(never)]
    fn route_uncached(receiver: Id, selector: Sel) -> (Id, Imp) {
        let mut message = Message { receiver, selector };
        let imp = lookup::route(&mut message);
        (message.receiver, imp)
    }
    match receiver.object().and_then(|object| lookup::cached(object.class(), selector)) {
        Some(imp) => (receiver, imp),
        None => route_uncached(receiver, selector),
    }
}

/// The code that a message would run, and in `receiver` the object to run it on.
#[inline(always)]
pub fn route_in_place(receiver: &mut Id, selector: Sel) -> Imp {
    let imp;
    (*receiver, imp) = route(*receiver, selector);
    imp
}

/// Sends a message with no arguments. To nil it gives zero.
///
/// # Safety
/// The method must return an `R`, in registers.
#[inline(always)]
pub unsafe fn send<R>(receiver: Id, selector: Sel) -> R {
    let (receiver, imp) = route(receiver, selector);
    // SAFETY: the caller vouches for the signature.
    unsafe { transmute::<Imp, unsafe extern "C-unwind" fn(Id, Sel) -> R>(imp)(receiver, selector) }
}

/// Sends a message with one argument. To nil it gives zero.
///
/// # Safety
/// The method must take an `A` and return an `R`, in registers.
#[inline(always)]
pub unsafe fn send_with<A, R>(receiver: Id, selector: Sel, argument: A) -> R {
    let (receiver, imp) = route(receiver, selector);
    // SAFETY: the caller vouches for the signature.
    unsafe {
        transmute::<Imp, unsafe extern "C-unwind" fn(Id, Sel, A) -> R>(imp)(
            receiver, selector, argument,
        )
    }
}
