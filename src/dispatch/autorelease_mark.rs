//! The mark on an object while its override of `-autorelease` runs.
//!
//! The override may call `objc_autorelease`, as GNUstep's does, which must then not send the
//! message again. So the thread marks the object while the method runs, however it was sent.

use crate::class::lookup::find;
use crate::object::{Id, Imp, Object, Sel};
use crate::sys::tls::thread_state;
use std::cell::Cell;
use std::mem::transmute;

type Autorelease = unsafe extern "C-unwind" fn(Id, Sel) -> Id;

thread_state!(fn marked() -> Cell<usize> = "arcrt_autorelease_mark");

/// Restores the previous mark, also when an exception passes.
pub(super) struct Mark(usize);

impl Mark {
    pub(super) fn set(receiver: Id) -> Self {
        Self(marked().replace(receiver.bits()))
    }
}

impl Drop for Mark {
    fn drop(&mut self) {
        marked().set(self.0);
    }
}

#[inline(always)]
pub fn is_being_sent_to(object: Object) -> bool {
    marked().get() == object.address()
}

#[inline(always)]
pub(super) fn wrapper() -> Imp {
    // SAFETY: an `Imp` is cast back to its real signature before a call.
    unsafe { transmute::<Autorelease, Imp>(mark_and_call) }
}

#[inline(never)]
pub unsafe extern "C-unwind" fn mark_and_call(receiver: Id, selector: Sel) -> Id {
    let Some(method) = receiver.class().and_then(|class| find(class, selector)) else {
        return receiver;
    };
    let _mark = Mark::set(receiver);
    // SAFETY: `-autorelease` returns an object.
    unsafe { transmute::<Imp, Autorelease>(method.imp())(receiver, selector) }
}
