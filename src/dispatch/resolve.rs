//! Asking a class to add a method that it lacks.

use super::initialize;
use super::message::ask;
use crate::class::method_list::Method;
use crate::class::selectors::{self, known};
use crate::class::{hierarchy, lookup};
use crate::object::{Class, ClassFlags, Sel, abi};
use crate::sys::jumps;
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

fn is_being_asked(class: Class, selector: Sel) -> bool {
    // SAFETY: each address is that of a question in a live frame of this thread.
    let at = |address| unsafe { std::ptr::with_exposed_provenance::<Question>(address).as_ref() };
    std::iter::successors(at(innermost().get()), |question| at(question.outer))
        .any(|open| open.class == class && selectors::have_same_name(open.selector, selector))
}

/// Sends `+resolveInstanceMethod:` or `+resolveClassMethod:`, and returns the method if there is
/// one afterwards, whatever the answer was. If there is none, it does not ask again until the
/// class's cache is flushed.
pub(super) fn resolve(class: Class, selector: Sel) -> Option<Method> {
    if lookup::resolver_added_none(class, selector) || is_being_asked(class, selector) {
        return None;
    }
    let is_meta = class.has(ClassFlags::META);
    let resolver =
        if is_meta { known::RESOLVE_CLASS_METHOD } else { known::RESOLVE_INSTANCE_METHOD };
    let target = hierarchy::instance_class(class.visible())?;
    let has_resolver = lookup::responds_to(target.metaclass(), resolver);
    if has_resolver {
        initialize::ensure(target);
    }
    // A resolver that runs inside `+initialize` may be waiting for that to set something up.
    // GCC's runtime asks again at every send.
    let is_final = class.has(ClassFlags::INITIALIZED) && !(has_resolver && abi::is_gcc());
    if has_resolver {
        let question = Question { class, selector, outer: innermost().get() };
        let withdraw = || innermost().set(question.outer);
        jumps::finally(withdraw, || {
            innermost().set((&raw const question).expose_provenance());
            // SAFETY: both resolvers take a selector and return a `BOOL`.
            unsafe { ask::<u8>(target.as_object().id(), resolver, selector) }
        });
    }
    let method = lookup::find(class, selector);
    if method.is_none() && is_final {
        lookup::note_that_resolver_added_none(class, selector);
    }
    method
}
