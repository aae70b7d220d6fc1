//! Asking a class to add a method that it lacks.

use super::initialize;
use super::message::ask;
use crate::class::method_list::Method;
use crate::class::selectors::{self, known};
use crate::class::{hierarchy, lookup};
use crate::object::{Class, ClassFlags, Sel, abi};
use crate::sys::arch::stack_pointer;
use crate::sys::fork::Forkable;
use crate::sys::lock::Lock;
use crate::sys::thread::ThreadId;
use crate::sys::unwinder;

/// The resolvers that are running, and any that were left by a `longjmp`. They are not chained through
/// their frames, since coroutines end those in any order.
pub static QUESTIONS: Lock<Vec<Question>> = Lock::new(Vec::new());

/// Ends the recursion of a resolver that has no unwind tables, and so hides its callers.
const MOST_REPEATS: usize = 16;

#[derive(Clone, Copy)]
pub struct Question {
    thread: ThreadId,
    stack_pointer: usize,
    class: Class,
    selector: Sel,
}

impl Forkable for Vec<Question> {
    fn forget_other_threads(&mut self) {
        self.retain(|question| question.thread == ThreadId::current());
    }
}

impl Question {
    /// Whether it comes from the resolver's own look-up of its selector, which must not ask again.
    fn is_recursive(&self) -> bool {
        let is_same = |it: &&Question| {
            (it.thread, it.class) == (self.thread, self.class)
                && it.stack_pointer > self.stack_pointer
                && selectors::have_same_name(it.selector, self.selector)
        };
        let repeats = QUESTIONS.lock().iter().filter(is_same).count();
        repeats >= MOST_REPEATS
            || repeats > 0 && unwinder::is_on_stack(Self::put as *const () as usize)
    }

    #[inline(never)]
    fn put(self, target: Class, resolver: Sel) {
        struct Open(Question);
        impl Drop for Open {
            fn drop(&mut self) {
                let place = |it: &Question| (it.thread, it.stack_pointer);
                QUESTIONS.lock().retain(|question| place(question) != place(&self.0));
            }
        }
        let mut questions = QUESTIONS.lock();
        // Whatever was asked from further down the stack is not waiting for this.
        questions.retain(|it| it.thread != self.thread || it.stack_pointer > self.stack_pointer);
        questions.push(self);
        drop(questions);
        let _open = Open(self);
        // SAFETY: both resolvers take a selector and return a `BOOL`.
        unsafe { ask::<u8>(target.as_object().id(), resolver, self.selector) };
    }
}

/// Sends `+resolveInstanceMethod:` or `+resolveClassMethod:`, and returns the method if there is
/// one afterwards, whatever the answer was. If there is none, it does not ask again until the
/// class's cache is flushed.
pub(super) fn resolve(class: Class, selector: Sel) -> Option<Method> {
    if lookup::resolver_added_none(class, selector) {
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
        let (thread, stack_pointer) = (ThreadId::current(), stack_pointer());
        let question = Question { thread, stack_pointer, class, selector };
        if question.is_recursive() {
            return None;
        }
        question.put(target, resolver);
    }
    let method = lookup::find(class, selector);
    if method.is_none() && is_final {
        lookup::note_that_resolver_added_none(class, selector);
    }
    method
}
