//! What happens to a message that has no method, even after the resolver was asked.

use super::message::{Message, ask};
use super::{arch, hooks, refusal};
use crate::class::selectors::known;
use crate::object::{Id, Imp};
use std::ffi::c_void;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicPtr};

/// The handlers from `objc_setForwardHandler`: for most messages, and for structure returns.
static HANDLERS: [AtomicPtr<c_void>; 2] = [const { AtomicPtr::new(std::ptr::null_mut()) }; _];

// Relaxed, both: they publish nothing.
static PROXY_HOOK_ASKS_RECEIVER: AtomicBool = AtomicBool::new(false);
static HOOKED_CODE_IS_SHORT_LIVED: AtomicBool = AtomicBool::new(false);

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

/// Says that the code which the forwarding hooks supply is good for one call, so that no lookup
/// hands it out.
pub fn keep_hooked_code_private() {
    HOOKED_CODE_IS_SHORT_LIVED.store(true, Relaxed);
}

pub(super) fn proxy_hook_asks_receiver() -> bool {
    PROXY_HOOK_ASKS_RECEIVER.load(Relaxed) && hooks::has_proxy_hook()
}

/// Another receiver for the message, or the same one if the proxy hook says that it has the
/// method now.
pub(super) fn next_receiver(message: Message) -> Option<Id> {
    let Message { receiver, selector } = message;
    if !proxy_hook_asks_receiver()
        // SAFETY: the method takes a selector and returns an object.
        && let Some(target) = unsafe { ask::<Id>(receiver, known::FORWARDING_TARGET, selector) }
        && !target.is_nil()
        && target != receiver
    {
        return Some(target);
    }
    Some(hooks::proxy(receiver, selector)).filter(|target| !target.is_nil())
}

/// The code for a message that no object will take.
pub(super) fn last_resort(message: Message) -> Imp {
    if has_handler() { call_handler } else { hooked_or_refused(message) }
}

/// The implementation of a message that goes to a handler from `objc_setForwardHandler`.
#[unsafe(naked)]
unsafe extern "C-unwind" fn call_handler() {
    arch::route!(choose_handler)
}

/// Only the call itself shows how the result is returned, so this is chosen then.
extern "C-unwind" fn choose_handler(message: &mut Message, returns_structure: bool) -> Imp {
    handler(returns_structure).unwrap_or_else(|| hooked_or_refused(*message))
}

fn has_handler() -> bool {
    handler(false).or(handler(true)).is_some()
}

fn hooked_or_refused(message: Message) -> Imp {
    hooks::forwarder(message.receiver, message.selector).unwrap_or(refusal::unrecognized)
}

/// Whether libobjc2's hooks supply the code for a message that no object will take.
pub(super) fn is_left_to_hooks() -> bool {
    !has_handler() && hooks::has_forwarding_hook()
}

/// Whether a lookup returns the hooks' own code, rather than `_objc_msgForward`.
pub(super) fn hands_out_hooked_code() -> bool {
    is_left_to_hooks() && !HOOKED_CODE_IS_SHORT_LIVED.load(Relaxed)
}
