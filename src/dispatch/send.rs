//! Messages from the runtime itself. They read the cache inline, as `objc_msgSend` does.

use super::lookup::{self, Message};
use super::slots;
use crate::class::lookup::{current_version, find};
use crate::class::method_list::Method;
use crate::object::{Id, Imp, Sel};
use crate::sys::lock_rules::before_user_code;
use std::mem::transmute;

#[inline(always)]
fn cached(receiver: Id, selector: Sel) -> Option<Imp> {
    before_user_code();
    lookup::cached(receiver.object()?.class(), selector)
}

#[cold]
#[inline(never)]
fn route_uncached(receiver: Id, selector: Sel) -> (Id, Imp) {
    let mut message = Message { receiver, selector };
    let imp = lookup::route(&mut message);
    (message.receiver, imp)
}

#[inline(always)]
fn route(receiver: Id, selector: Sel) -> (Id, Imp) {
    cached(receiver, selector)
        .map_or_else(|| route_uncached(receiver, selector), |imp| (receiver, imp))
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
    type Method<R> = unsafe extern "C-unwind" fn(Id, Sel) -> R;
    /// Apart, so that both ways are tail calls and `objc_release` needs no stack frame.
    #[cold]
    #[inline(never)]
    unsafe extern "C-unwind" fn uncached<R>(receiver: Id, selector: Sel) -> R {
        let (receiver, imp) = route_uncached(receiver, selector);
        // SAFETY: `send`'s contract.
        unsafe { transmute::<Imp, Method<R>>(imp)(receiver, selector) }
    }
    // SAFETY: the caller vouches for the signature.
    unsafe {
        match cached(receiver, selector) {
            Some(imp) => transmute::<Imp, Method<R>>(imp)(receiver, selector),
            None => uncached(receiver, selector),
        }
    }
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

/// The method that a message would run, and the cache version that this holds for, or 0.
#[inline(always)]
pub fn with_version(receiver: &mut Id, selector: Sel) -> (Option<Method>, u64) {
    let original = *receiver;
    let imp = route_in_place(receiver, selector);
    let version = current_version();
    let method = original.class().and_then(|class| find(class, selector));
    match method.filter(|method| *receiver == original && method.imp() as usize == imp as usize) {
        Some(method) => (Some(method), version),
        None => (slots::uncacheable(selector, imp), 0),
    }
}
