//! Boxes: objects that stand for another language's exception, and own it.

use super::thread_stack::ThreadStack;
use super::unwinder::Exception;
use crate::class::selectors::known::{EXCEPTION_WITH_FOREIGN_EXCEPTION, RETHROW};
use crate::dispatch::hooks::Hook;
use crate::dispatch::optional::Answer;
use crate::dispatch::responds_to;
use crate::dispatch::send::send_with;
use crate::object::{Class, Id};
use crate::sys::tls::thread_state;

type ClassForBoxing = unsafe extern "C-unwind" fn(exception_class: i64) -> Option<Class>;

#[unsafe(export_name = "_objc_class_for_boxing_foreign_exception")]
static HOOK: Hook<ClassForBoxing> = Hook::new(None);

thread_state!(
    /// Exceptions on their way into a handler for their box's class. Cleanups run in between, and
    /// may handle exceptions of their own.
    fn orders() -> ThreadStack<(Exception, Class)> = "arcrt_exceptions_to_box"
);

/// The class that the program wants `exception` boxed in.
pub fn class_for(exception: Exception) -> Option<Class> {
    // SAFETY: the hook takes any exception class.
    HOOK.get().and_then(|hook| unsafe { hook(exception.class() as i64) })
}

/// Notes that the handler which is about to get `exception` expects an instance of `class`.
pub fn order(exception: Exception, class: Class) {
    orders().push((exception, class));
}

/// Hands `exception` over to a new box, if one was ordered.
pub fn make_if_ordered(exception: Exception) -> Option<Id> {
    let (_, class) = orders().pop_if(|&(ordered, _)| ordered == exception)?;
    // SAFETY: the hook promises a class with this method.
    Some(unsafe { send_with(class.as_object().id(), EXCEPTION_WITH_FOREIGN_EXCEPTION, exception) })
}

/// If `object` is a box, has it throw the exception inside. Returns if it is not, or cannot.
pub fn rethrow_contents(object: Id) {
    if HOOK.get().is_some()
        && let Some(class) = object.class()
        && responds_to(class.metaclass(), EXCEPTION_WITH_FOREIGN_EXCEPTION)
        && let Some(rethrow) = Answer::of(class, object, RETHROW)
    {
        // SAFETY: `-rethrow` takes no arguments.
        unsafe { rethrow.get::<()>() }
    }
}
