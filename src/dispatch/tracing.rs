//! `objc_registerTracingHook`. A traced selector is kept out of the send caches, so that other
//! messages pay nothing for the feature.

use super::arch;
use super::lookup::{self, Message};
use crate::class::encoding::{Signature, Type, frame_size};
use crate::class::lookup::{find, flush_caches};
use crate::class::selectors;
use crate::object::{Id, Imp, Sel, SelectorKey};
use crate::sys::fork::Forkable;
use crate::sys::kernel;
use crate::sys::lock::Lock;
use crate::sys::table::{Map, new_map};
use crate::sys::tls::thread_state;
use std::cell::Cell;
use std::ffi::c_int;
use std::mem::transmute;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// To regain control after a method, the runtime calls it on a copy of this much of the stack.
pub(super) const STACK_BYTES_PASSED_ON: usize = 256;

/// From where either CPU's `call_router` saves the message to the caller's stack arguments.
const MOST_BYTES_BELOW_ARGUMENTS: usize = 208;

const SMALLEST_PAGE: usize = 4096;

/// What a hook answers, in place of an implementation, to be called again on the way back.
const CALL_AGAIN: usize = 1;

/// Its arguments are the message, the method's code, whether it is returning, and its result.
pub type TracingHook = unsafe extern "C-unwind" fn(Id, Sel, Option<Imp>, c_int, usize) -> usize;

pub struct Hooks(Map<SelectorKey, TracingHook>);

impl Forkable for Hooks {}

pub static HOOKS: Lock<Hooks> = Lock::new(Hooks(new_map()));

// Relaxed: the lock orders the table, and the class lock orders this against a cache fill.
static IS_IN_USE: AtomicBool = AtomicBool::new(false);

thread_state!(
    /// The method's code, on its way from `route` to `take_pending`.
    fn pending() -> Cell<usize> = "arcrt_traced_method"
);

pub fn register(selector: Sel, hook: Option<TracingHook>) {
    let key = selectors::key(selector).name_only();
    IS_IN_USE.store(true, Relaxed);
    match hook {
        Some(hook) => HOOKS.lock().0.insert(key, hook),
        None => HOOKS.lock().0.remove(&key),
    };
    flush_caches(None);
}

pub(super) fn hook_for(selector: Sel) -> Option<TracingHook> {
    let key = IS_IN_USE.load(Relaxed).then(|| selectors::key(selector).name_only())?;
    HOOKS.lock().0.get(&key).copied()
}

/// The router of `objc_msgSend`.
pub(super) extern "C-unwind" fn route(message: &mut Message, returns_structure: bool) -> Imp {
    let imp = lookup::route(message);
    let Some(hook) = hook_for(message.selector) else { return imp };
    // SAFETY: the hook has this signature.
    match unsafe { hook(message.receiver, message.selector, Some(imp), 0, 0) } {
        0 => imp,
        CALL_AGAIN if most_stack_bytes(*message).is_none_or(|it| it > STACK_BYTES_PASSED_ON) => imp,
        CALL_AGAIN if !can_copy_stack(message) => imp,
        CALL_AGAIN => {
            pending().set(imp as usize);
            arch::traced_call(returns_structure)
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

pub(super) extern "C" fn take_pending() -> Imp {
    // SAFETY: `route` has just stored the address of code.
    unsafe { transmute::<usize, Imp>(pending().get()) }
}

#[repr(C)]
pub(super) struct Return {
    message: Message,
    result: usize,
}

/// The receiver may be dead by now, so the hook is not given its method.
pub(super) extern "C-unwind" fn report_return(finished: &Return) -> Imp {
    let Message { receiver, selector } = finished.message;
    if let Some(hook) = hook_for(selector) {
        // SAFETY: the hook has this signature.
        unsafe { hook(receiver, selector, None, 1, finished.result) };
    }
    arch::just_return
}
