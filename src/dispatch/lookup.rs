//! From a message to the code that it runs, when the cache does not say.

use super::resolve::resolve;
use super::{arch, forwarding, hooks, initialize, wrappers};
use crate::class::lookup::{find, find_cached, find_for_send};
use crate::class::method_list::Method;
use crate::class::table::send_cache;
use crate::class::{hierarchy, pairs, selectors};
use crate::object::{Class, ClassFlags, Id, Imp, Sel, abi};
use crate::sys::report::fatal;
use crate::sys::sanitizer;
use once_cell::race::OnceBox;
use std::sync::atomic::Ordering::Relaxed;

pub use super::message::Message;

/// A chain of forwarding targets that is longer than this is taken for a circle.
const MOST_REDIRECTIONS: usize = 10_000;

/// `struct objc_super`.
#[repr(C)]
pub struct Super {
    pub receiver: Id,
    /// Where the search starts.
    pub class: Option<Class>,
}

#[inline(always)]
pub fn cached(class: Class, selector: Sel) -> Option<Imp> {
    let address = send_cache(&class).get(selector.word())?;
    // SAFETY: the send cache holds only the addresses of code.
    Some(unsafe { std::mem::transmute::<usize, Imp>(address) })
}

static SCREEN: OnceBox<fn(Message) -> bool> = OnceBox::new();

/// Shows `swallows` each message that misses the cache. If it says yes, the message goes to nil.
pub fn screen_messages(swallows: fn(Message) -> bool) {
    SCREEN.get_or_init(|| Box::new(swallows));
}

fn is_swallowed(message: Message) -> bool {
    SCREEN.get().is_some_and(|swallows| swallows(message))
}

/// The receiver's class, ready for messages from this thread.
fn prepared_class(message: Message) -> Class {
    let Some(class) = message.receiver.class() else {
        fatal!(
            "cannot send {} to {}. Register a class for its tag; short string literals need one \
             for small-object tag 4",
            selectors::name(message.selector).to_string_lossy(),
            message.receiver
        )
    };
    // A metaclass that is not linked yet can be reached only through its class.
    initialize::ensure(message.receiver.object().and_then(|it| it.as_class()).unwrap_or(class));
    class
}

fn is_traced(selector: Sel) -> bool {
    // Relaxed: the gate orders this against the flush that follows a change.
    let notes = selectors::notes(selectors::key(selector));
    notes.is_some_and(|notes| !notes.tracing_hook.load(Relaxed).is_null())
}

/// Finds the method, and caches it if every later send with this key may skip the lookup.
fn find_and_cache(class: Class, selector: Sel) -> Option<Method> {
    if sanitizer::is_present() && class.has(ClassFlags::META) {
        initialize::tell_sanitizer(class);
        return find(class, selector);
    }
    // A send to super comes here each time that it finds a wrapper, and should not take the gate.
    if !class.has(ClassFlags::INITIALIZED) || cached(class, selector).is_some() {
        return find(class, selector);
    }
    if find_cached(class, selector) == Some(None) {
        return None;
    }
    find_for_send(class, selector, |method| {
        let may_mismatch = selectors::key(selector) != selectors::key(method.selector())
            || !selectors::are_equal(selector, method.selector());
        let is_watched = may_mismatch && hooks::has_mismatch_hook() || is_traced(selector);
        (!is_watched).then(|| wrappers::for_send(class, selector).unwrap_or(method.imp()))
    })
}

/// The code to run for a method that `class` has. The wrapper, if any, stands in for the method but
/// not for what a mismatch hook chose in its place.
fn choose(class: Class, selector: Sel, method: Method, wrapper: Option<Imp>) -> Imp {
    let is_mismatch = !selectors::are_equal(selector, method.selector());
    let answer = is_mismatch.then(|| hooks::on_mismatch(class, selector, method)).flatten();
    let imp = method.imp();
    let substitute = answer.filter(|&answer| answer as usize != imp as usize);
    substitute.or(wrapper).unwrap_or(imp)
}

fn resolve_unless_hook_does(class: Class, selector: Sel) -> Option<Method> {
    if forwarding::proxy_hook_asks_receiver() { None } else { resolve(class, selector) }
}

/// For a lookup in a given class. It always asks the resolver, since a proxy hook sees only receivers.
fn implementation(class: Class, selector: Sel) -> Option<Imp> {
    let method = find_and_cache(class, selector).or_else(|| resolve(class, selector))?;
    Some(choose(class, selector, method, None))
}

fn implementation_for_send(class: Class, selector: Sel) -> Option<Imp> {
    let method =
        find_and_cache(class, selector).or_else(|| resolve_unless_hook_does(class, selector))?;
    Some(choose(class, selector, method, wrappers::for_send(class, selector)))
}

/// The code that a send would run, if `class` has a method. It runs no `+initialize`.
#[inline(never)]
pub(super) fn existing(class: Class, selector: Sel) -> Option<Imp> {
    find(class, selector).and_then(|_| implementation_for_send(class, selector))
}

/// The code to run for a message, whose receiver it may change.
pub(super) fn route(message: &mut Message) -> Imp {
    if is_swallowed(*message) {
        message.receiver = Id::NIL;
    }
    if message.receiver.is_nil() {
        return arch::nil_method(message.selector);
    }
    implementation_for_send(prepared_class(*message), message.selector)
        .unwrap_or_else(|| redirect(message, true))
}

/// The implementation that forwards. It is exported from here because lookups return its address.
#[allow(non_snake_case)]
#[unsafe(naked)]
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn _objc_msgForward() {
    arch::route!(forward)
}

/// [`route`] for `_objc_msgForward`, which passes over any method that the receiver has.
pub extern "C-unwind" fn forward(message: &mut Message) -> Imp {
    if message.receiver.is_nil() {
        return arch::nil_method(message.selector);
    }
    prepared_class(*message);
    redirect(message, false)
}

/// The receiver's class must be prepared.
fn redirect(message: &mut Message, mut may_stay: bool) -> Imp {
    for _ in 0..MOST_REDIRECTIONS {
        let next = forwarding::next_receiver(*message);
        let moves = next.is_some_and(|next| next != message.receiver);
        if let Some(next) = next.filter(|_| moves || may_stay) {
            message.receiver = next;
            let (class, selector) = (prepared_class(*message), message.selector);
            let found = cached(class, selector);
            if let Some(imp) = found.or_else(|| implementation_for_send(class, selector)) {
                return imp;
            }
        }
        if !moves {
            return forwarding::last_resort(*message);
        }
        may_stay = true;
    }
    fatal!(
        "{} was forwarded {MOST_REDIRECTIONS} times, lastly to {}: the forwarding targets form a \
         circle",
        selectors::name(message.selector).to_string_lossy(),
        message.receiver
    )
}

/// The code to call for a message whose receiver cannot be changed.
#[inline(always)]
pub fn for_receiver(receiver: Id, selector: Sel) -> Imp {
    #[cold]
    #[inline(never)]
    fn uncached(receiver: Id, selector: Sel) -> Imp {
        if receiver.is_nil() {
            return arch::nil_method(selector);
        }
        let message = Message { receiver, selector };
        if is_swallowed(message) {
            extern "C-unwind" fn nil() -> Id {
                Id::NIL
            }
            // SAFETY: an implementation is cast to its real signature before a call.
            return unsafe { std::mem::transmute::<extern "C-unwind" fn() -> Id, Imp>(nil) };
        }
        let class = prepared_class(message);
        let resolved_by_hook = || {
            let stays = hooks::proxy(receiver, selector) == receiver;
            stays.then(|| implementation_for_send(class, selector)).flatten()
        };
        implementation_for_send(class, selector)
            .or_else(|| forwarding::is_left_to_hooks().then(resolved_by_hook).flatten())
            .unwrap_or_else(|| forwarder(message))
    }
    let imp = receiver.class().and_then(|class| cached(class, selector));
    imp.unwrap_or_else(|| uncached(receiver, selector))
}

fn forwarder(message: Message) -> Imp {
    if forwarding::hands_out_hooked_code() {
        forwarding::last_resort(message)
    } else {
        _objc_msgForward
    }
}

/// GCC's runtime shows its hooks a receiver only for an ordinary send, and never answers null.
fn gccs_forwarder(selector: Sel, default: Imp) -> Imp {
    let is_hooked = forwarding::hands_out_hooked_code();
    if is_hooked { hooks::forwarder(Id::NIL, selector).unwrap_or(default) } else { default }
}

/// The code to call for a send to super.
#[inline(always)]
pub fn for_super(target: &Super, selector: Sel) -> Imp {
    #[cold]
    #[inline(never)]
    fn uncached(target: &Super, selector: Sel) -> Imp {
        let message = Message { receiver: target.receiver, selector };
        if message.receiver.is_nil() {
            return arch::nil_method(selector);
        }
        prepared_class(message);
        let found = target.class.and_then(|class| {
            initialize::ensure(class);
            implementation(class, selector)
        });
        if abi::is_gcc() {
            return found.unwrap_or_else(|| gccs_forwarder(selector, _objc_msgForward));
        }
        found.unwrap_or_else(|| forwarder(message))
    }
    if !target.receiver.is_nil()
        && let Some(imp) = target.class.and_then(|class| cached(class, selector))
        && !wrappers::is_one(imp)
    {
        return imp;
    }
    uncached(target, selector)
}

/// [`route`] for `objc_msgSendSuper`, whose first argument it replaces with the receiver.
pub unsafe extern "C-unwind" fn route_super(message: &mut Message) -> Imp {
    // SAFETY: the program passed a `struct objc_super *` in the receiver's place.
    let target = unsafe { &*std::ptr::with_exposed_provenance::<Super>(message.receiver.bits()) };
    message.receiver = target.receiver;
    for_super(target, message.selector)
}

/// The method of `class`, perhaps after its resolver has added it.
#[inline(always)]
pub fn method(class: Class, selector: Sel) -> Option<Method> {
    #[inline(never)]
    fn resolve_if_finished(class: Class, selector: Sel) -> Option<Method> {
        // A message would initialise the class before it has all its methods. And GCC's runtime
        // initialises none for the sake of a class method, so programs ask that of every class.
        let must_wait = !class.has(ClassFlags::INITIALIZED)
            && (abi::is_gcc() && class.has(ClassFlags::META)
                || hierarchy::instance_class(class).is_some_and(pairs::is_under_construction));
        if must_wait { None } else { resolve_unless_hook_does(class, selector) }
    }
    find(class, selector).or_else(|| resolve_if_finished(class, selector))
}

/// The code that an instance of `class` would run. Absent only if a forwarding hook says so.
#[inline(always)]
pub fn for_class(class: Class, selector: Sel, default_forwarder: Imp) -> Option<Imp> {
    #[cold]
    #[inline(never)]
    fn uncached(class: Class, selector: Sel, default_forwarder: Imp) -> Option<Imp> {
        hierarchy::link(class);
        initialize::ensure(class);
        implementation(class, selector).or_else(|| match forwarding::hands_out_hooked_code() {
            _ if abi::is_gcc() => Some(gccs_forwarder(selector, default_forwarder)),
            true => hooks::forwarder(Id::NIL, selector),
            false => Some(default_forwarder),
        })
    }
    match cached(class, selector) {
        Some(imp) if !wrappers::is_one(imp) => Some(imp),
        _ => uncached(class, selector, default_forwarder),
    }
}
