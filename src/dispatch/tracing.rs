//! `objc_registerTracingHook`. A traced selector is kept out of the send caches, so that other
//! messages pay nothing for the feature.

use super::arch;
use super::lookup::{self, Message};
use crate::class::encoding::{Signature, Type, frame_size};
use crate::class::lookup::{find, flush_everywhere};
use crate::class::selectors;
use crate::object::{Id, Imp, Sel};
use crate::sys::kernel;
use crate::sys::tls::thread_state;
use std::cell::Cell;
use std::ffi::c_int;
use std::mem::transmute;
use std::sync::atomic::Ordering::{Acquire, Release};

/// To regain control after a method, the runtime calls it on a copy of this much of the stack.
const STACK_BYTES_PASSED_ON: usize = 256;

/// From where either CPU's `call_router` saves the message to the caller's stack arguments.
const MOST_BYTES_BELOW_ARGUMENTS: usize = 208;

const SMALLEST_PAGE: usize = 4096;

/// What a hook answers, in place of an implementation, to be called again on the way back.
const CALL_AGAIN: usize = 1;

/// Its arguments are the message, the method's code, whether it is returning, and its result.
pub type TracingHook = unsafe extern "C-unwind" fn(Id, Sel, Option<Imp>, c_int, usize) -> usize;

thread_state!(
    /// The method's code, on its way from `route` to `take_pending`.
    fn pending() -> Cell<usize> = "arcrt_traced_method"
);

arch::traced_call!(take_pending, report_return, STACK_BYTES_PASSED_ON);

pub fn register(selector: Sel, hook: Option<TracingHook>) {
    if let Some(notes) = selectors::notes(selectors::key(selector)) {
        // Release: pairs with `hook_for`.
        notes.tracing_hook.store(hook.map_or(std::ptr::null_mut(), |hook| hook as _), Release);
        flush_everywhere(selector);
    }
}

fn hook_for(selector: Sel) -> Option<TracingHook> {
    // Acquire: pairs with `register`.
    let hook = selectors::notes(selectors::key(selector))?.tracing_hook.load(Acquire);
    // SAFETY: `register` stores only null or a hook.
    unsafe { transmute::<*mut (), Option<TracingHook>>(hook) }
}

/// The router of `objc_msgSend`.
pub extern "C-unwind" fn route(message: &mut Message, returns_structure: bool) -> Imp {
    let imp = lookup::route(message);
    let Some(hook) = hook_for(message.selector) else { return imp };
    // SAFETY: the hook has this signature.
    match unsafe { hook(message.receiver, message.selector, Some(imp), 0, 0) } {
        0 => imp,
        CALL_AGAIN if most_stack_bytes(*message).is_none_or(|it| it > STACK_BYTES_PASSED_ON) => imp,
        CALL_AGAIN if !can_copy_stack(message) => imp,
        CALL_AGAIN => {
            pending().set(imp as usize);
            traced_call(returns_structure)
        }
        // SAFETY: any other answer is code to run instead.
        substitute => unsafe { transmute::<usize, Imp>(substitute) },
    }
}

/// No less than the method's arguments take on the stack, if their sizes are known.
fn most_stack_bytes(message: Message) -> Option<usize> {
    let method = message.receiver.class().and_then(|class| find(class, message.selector));
    let types = message.selector.types().or(method.map(|method| method.types()));
    let types = types.unwrap_or(c"").into();
    let mut unexplained = frame_size(types).unwrap_or(0).saturating_sub(size_of::<Message>());
    let mut bytes = 0usize;
    for argument in Signature::new(types).skip(3) {
        let size = argument.and_then(Type::size).ok()?;
        unexplained = unexplained.saturating_sub(size);
        // Each is taken to go on the stack, with the most padding that a scalar can have.
        bytes = bytes.checked_add(size.checked_next_multiple_of(16)?)?;
    }
    // clang counts vectors only in the frame's size. One may need as much padding again.
    bytes.checked_add(unexplained.checked_mul(2)?)
}

/// Whether the copy would stay within the stack. A coroutine's may end just above the caller.
fn can_copy_stack(saved: &Message) -> bool {
    let here = std::ptr::from_ref(saved).addr();
    let end = here + MOST_BYTES_BELOW_ARGUMENTS + STACK_BYTES_PASSED_ON;
    end / SMALLEST_PAGE == here / SMALLEST_PAGE || kernel::can_read(end)
}

extern "C" fn take_pending() -> Imp {
    // SAFETY: `route` has just stored the address of code.
    unsafe { transmute::<usize, Imp>(pending().get()) }
}

#[repr(C)]
struct Return {
    message: Message,
    result: usize,
}

/// The receiver may be dead by now, so the hook is not given its method.
extern "C-unwind" fn report_return(finished: &Return) -> Imp {
    let Message { receiver, selector } = finished.message;
    if let Some(hook) = hook_for(selector) {
        // SAFETY: the hook has this signature.
        unsafe { hook(receiver, selector, None, 1, finished.result) };
    }
    arch::just_return
}
