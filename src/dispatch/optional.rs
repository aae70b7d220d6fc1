//! Messages that the runtime sends because of what it saw in the receiver's class.
//!
//! Another thread may call `object_setClass` between the look and the send, and the new class may
//! lack the method. So the code that the look found is what runs.

use super::send::send;
use super::{initialize, lookup, responds_to};
use crate::object::{Class, Id, Imp, Sel};
use crate::sys::lock_rules::before_user_code;
use std::mem::transmute;

/// A message, with the method that answers it.
pub struct Answer {
    receiver: Id,
    selector: Sel,
    imp: Imp,
}

impl Answer {
    /// For a `class` that the receiver was seen to have. Absent if that has no such method. Runs
    /// `+initialize`, as the message would.
    #[inline(always)]
    pub fn of(class: Class, receiver: Id, selector: Sel) -> Option<Self> {
        if !responds_to(class, selector) {
            return None;
        }
        initialize::ensure(receiver.object().and_then(|it| it.as_class()).unwrap_or(class));
        Self::from_class(class, receiver, selector)
    }

    /// Like `of`, but it does not wait for `+initialize`.
    #[inline(always)]
    pub fn from_class(class: Class, receiver: Id, selector: Sel) -> Option<Self> {
        before_user_code();
        let imp = lookup::cached(class, selector).or_else(|| lookup::existing(class, selector))?;
        Some(Self { receiver, selector, imp })
    }

    /// # Safety
    /// The method must take no arguments and return an `R`, in registers.
    #[inline(always)]
    pub unsafe fn get<R>(self) -> R {
        type Method<R> = unsafe extern "C-unwind" fn(Id, Sel) -> R;
        // SAFETY: the caller vouches for the signature.
        unsafe { transmute::<Imp, Method<R>>(self.imp)(self.receiver, self.selector) }
    }

    /// # Safety
    /// The method must take an `A` and return an `R`, in registers.
    #[inline(always)]
    pub unsafe fn get_with<A, R>(self, argument: A) -> R {
        type Method<A, R> = unsafe extern "C-unwind" fn(Id, Sel, A) -> R;
        // SAFETY: the caller vouches for the signature.
        unsafe { transmute::<Imp, Method<A, R>>(self.imp)(self.receiver, self.selector, argument) }
    }
}

/// Runs the method of `class`, as `Answer::from_class` finds it, or else sends the message.
///
/// # Safety
/// As for `send`.
#[inline(always)]
pub unsafe fn send_as<R>(class: Class, receiver: Id, selector: Sel) -> R {
    // SAFETY: the caller vouches for the signature.
    unsafe {
        match Answer::from_class(class, receiver, selector) {
            Some(answer) => answer.get(),
            None => send(receiver, selector),
        }
    }
}
