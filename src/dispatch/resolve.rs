//! Asking a class to add a method that it lacks.

use super::send::send_with;
use super::{forwarding, responds_to};
use crate::class::method_list::Method;
use crate::class::selectors::{self, known};
use crate::class::{hierarchy, lookup};
use crate::object::{Class, ClassFlags, Sel};
use crate::sys::tls::thread_state;
use std::cell::Cell;

thread_state!(
    /// The address of the innermost [`Question`], or zero.
    fn innermost() -> Cell<usize> = "arcrt_resolving"
);

/// A resolver that is running. One that looks up its own selector must not be asked again.
struct Question {
    class: Class,
    selector: Sel,
    outer: usize,
}

impl Drop for Question {
    fn drop(&mut self) {
        innermost().set(self.outer);
    }
}

fn is_being_asked(class: Class, selector: Sel) -> bool {
    // SAFETY: each address is that of a question in a live frame of this thread.
    let at = |address| unsafe { std::ptr::with_exposed_provenance::<Question>(address).as_ref() };
    std::iter::successors(at(innermost().get()), |question| at(question.outer))
        .any(|open| open.class == class && selectors::have_same_name(open.selector, selector))
}

/// Sends `+resolveInstanceMethod:` or `+resolveClassMethod:`, and returns the method if there is
/// one afterwards, whatever the answer was.
pub(super) fn resolve(class: Class, selector: Sel) -> Option<Method> {
    if forwarding::proxy_hook_asks_receiver() || is_being_asked(class, selector) {
        return None;
    }
    let is_meta = class.has(ClassFlags::META);
    let resolver =
        if is_meta { known::RESOLVE_CLASS_METHOD } else { known::RESOLVE_INSTANCE_METHOD };
    let target = hierarchy::instance_class(class.visible())?;
    if !responds_to(target.metaclass(), resolver) {
        return None;
    }
    let question = Question { class, selector, outer: innermost().get() };
    innermost().set((&raw const question).expose_provenance());
    // SAFETY: both resolvers take a selector and return a `BOOL`.
    unsafe { send_with::<Sel, u8>(target.as_object().id(), resolver, selector) };
    lookup::find(class, selector)
}
