//! A message on its way, and the runtime's questions about it.

use crate::class::lookup::find;
use crate::object::{Id, Imp, Sel};
use crate::sys::lock_rules::before_user_code;
use std::mem::transmute;

/// The first two arguments of a method, as the assembly saves them.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Message {
    pub receiver: Id,
    pub selector: Sel,
}

/// Runs the receiver's method for `question` on the selector `about`. Absent if it has none. This
/// is no send, so it is never itself resolved or forwarded, and runs no `+initialize`.
///
/// # Safety
/// The method must take a selector and return an `R`, in registers.
pub(super) unsafe fn ask<R>(receiver: Id, question: Sel, about: Sel) -> Option<R> {
    type Question<R> = unsafe extern "C-unwind" fn(Id, Sel, Sel) -> R;
    let method = find(receiver.class()?, question)?;
    before_user_code();
    // SAFETY: the caller vouches for the signature.
    Some(unsafe { transmute::<Imp, Question<R>>(method.imp())(receiver, question, about) })
}
