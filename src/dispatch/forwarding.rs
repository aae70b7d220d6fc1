//! What happens to a message that has no method, even after the resolver was asked.

use super::lookup::Message;
use super::optional::Answer;
use super::{arch, hooks};
use crate::class::selectors::{self, known};
use crate::object::{Class, ClassFlags, Id, Imp, Sel};
use crate::sys::report::fatal;
use std::ffi::c_void;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicPtr};

/// The handlers from `objc_setForwardHandler`: for most messages, and for structure returns.
static HANDLERS: [AtomicPtr<c_void>; 2] = [const { AtomicPtr::new(std::ptr::null_mut()) }; _];

// Relaxed: it publishes nothing.
static PROXY_HOOK_ASKS_RECEIVER: AtomicBool = AtomicBool::new(false);

pub fn set_handlers(plain: *mut c_void, for_structures: *mut c_void) {
    // Release: pairs with `handler`.
    HANDLERS[0].store(plain, Release);
    HANDLERS[1].store(for_structures, Release);
}

fn handler(returns_structure: bool) -> Option<Imp> {
    // Acquire: pairs with `set_handlers`.
    let handler = HANDLERS[usize::from(returns_structure)].load(Acquire);
    // SAFETY: a handler is null or code.
    unsafe { std::mem::transmute::<*mut c_void, Option<Imp>>(handler) }
}

/// Says that the program's `objc_proxy_lookup` sends the resolvers and
/// `-forwardingTargetForSelector:` itself, so that nothing is asked twice.
pub fn leave_questions_to_proxy_hook() {
    PROXY_HOOK_ASKS_RECEIVER.store(true, Relaxed);
}

pub(super) fn proxy_hook_asks_receiver() -> bool {
    PROXY_HOOK_ASKS_RECEIVER.load(Relaxed) && hooks::has_proxy_hook()
}

/// Another receiver for the message, or the same one if the proxy hook says that it has the
/// method now.
pub(super) fn next_receiver(class: Class, message: Message) -> Option<Id> {
    let Message { receiver, selector } = message;
    if !proxy_hook_asks_receiver()
        && let Some(answer) = Answer::from_class(class, receiver, known::FORWARDING_TARGET)
    {
        // SAFETY: the method takes a selector and returns an object.
        let target: Id = unsafe { answer.get_with(selector) };
        if !target.is_nil() && target != receiver {
            return Some(target);
        }
    }
    Some(hooks::proxy(receiver, selector)).filter(|target| !target.is_nil())
}

/// The code for a message that no object will take.
pub(super) fn last_resort(message: Message) -> Imp {
    if has_handler() { arch::call_handler } else { hooked_or_refused(message) }
}

/// Only the call itself shows how the result is returned, so this is chosen then.
pub(super) extern "C-unwind" fn choose_handler(
    message: &mut Message,
    returns_structure: bool,
) -> Imp {
    handler(returns_structure).unwrap_or_else(|| hooked_or_refused(*message))
}

fn has_handler() -> bool {
    handler(false).or(handler(true)).is_some()
}

fn hooked_or_refused(message: Message) -> Imp {
    hooks::forwarder(message.receiver, message.selector).unwrap_or(arch::unrecognized)
}

/// Whether libobjc2's hooks, rather than `_objc_msgForward`, supply the code that a lookup returns.
pub(super) fn is_left_to_hooks() -> bool {
    !has_handler() && hooks::has_forwarding_hook()
}

/// Lets the receiver raise an exception, and otherwise ends the process.
pub(super) extern "C-unwind" fn refuse(message: &mut Message) -> Imp {
    let Message { receiver, selector } = *message;
    let Some(class) = receiver.class() else { return arch::nil_method(selector) };
    if let Some(answer) = Answer::from_class(class, receiver, known::DOES_NOT_RECOGNIZE) {
        // SAFETY: the method takes a selector.
        unsafe { answer.get_with::<Sel, ()>(selector) };
    }
    let (sign, kind) = if class.has(ClassFlags::META) { ('+', "class") } else { ('-', "instance") };
    fatal!(
        "{sign}[{class} {}]: unrecognized selector sent to {kind} {:#x}. If the object should be \
         of another class, it may have been freed: run the program with arcrt-check",
        selectors::name(selector).to_string_lossy(),
        receiver.bits()
    )
}
