//! Exceptions. A handler is given the object itself, and tells the runtime nothing as it begins or
//! ends. So the object is not retained, and its carrier is freed on the way in.

use crate::class::registry;
use crate::dispatch::hooks::Hook;
use crate::language::exceptions::lsda::{CallSite, Clause};
use crate::language::exceptions::uncaught;
use crate::language::exceptions::unwinder::{
    Actions, CONTINUE_UNWIND, Exception, Frame, HANDLER_FOUND, Header, Reason,
};
use crate::memory::observer;
use crate::object::{Class, ClassFlags, Id, Name};
use std::ffi::c_int;
use std::ptr::NonNull;

/// It is given Nil for `@catch (id)`.
pub type Matcher = unsafe extern "C-unwind" fn(Option<Class>, Id) -> c_int;

pub static MATCHER: Hook<Matcher> = Hook::new(Some(is_kind_of));

extern "C-unwind" fn is_kind_of(wanted: Option<Class>, object: Id) -> c_int {
    // A metaclass descends from the root class, but a class is no instance of that here.
    let own = object.class().filter(|class| !class.has(ClassFlags::META));
    let mut classes = own.into_iter().flat_map(Class::ancestry);
    wanted.is_none_or(|wanted| classes.any(|class| class == wanted)).into()
}

const CLASS: u64 = u64::from_be_bytes(*b"ARCROBJG");

#[repr(C)]
struct Carrier {
    header: Header,
    object: Id,
    /// The clause that the search chose, so that the matcher is asked only once.
    selector: isize,
}

unsafe extern "C-unwind" fn free(_: Reason, exception: Exception) {
    // SAFETY: `throw` leaked this box, and an exception is deleted once.
    drop(unsafe { Box::<Carrier>::from_raw(exception.header().cast().as_ptr()) });
}

#[inline(never)]
pub fn throw(object: Id) -> ! {
    observer::tell(|observer| observer.throwing());
    let carrier = Box::new(Carrier { header: Header::new(CLASS, free), object, selector: 0 });
    // SAFETY: the carrier is new, and is ours again if nothing catches it.
    unsafe {
        let exception = Exception::from_header(NonNull::from(Box::leak(carrier)).cast());
        exception.raise();
        exception.delete();
    }
    uncaught::report_object(object)
}

fn catches(class_name: Option<Name>, object: Id) -> bool {
    let class = class_name.map(|name| registry::look_up(name.measured()));
    let matcher = MATCHER.get().unwrap_or(is_kind_of);
    // SAFETY: the hook has this signature. A class that is not loaded has no instances.
    class != Some(None) && unsafe { matcher(class.flatten(), object) } != 0
}

/// Another language's exception runs the clean-ups, which include `@finally`, and no handler.
pub fn personality(actions: Actions, exception: Exception, frame: Frame) -> Reason {
    let Some(mut site) = CallSite::of(frame) else { return CONTINUE_UNWIND };
    // SAFETY: an exception of this class is a carrier, which only the unwinding thread uses.
    let carrier = (exception.class() == CLASS)
        .then(|| unsafe { exception.header().cast::<Carrier>().as_mut() });
    match carrier {
        Some(carrier) if actions.contains(Actions::SEARCH_PHASE) => {
            for clause in site {
                if let Clause::Catch { selector, type_entry } = clause
                    // SAFETY: in an Objective-C function an entry is null or a terminated name.
                    && catches(unsafe { Name::from_ptr(type_entry.cast()) }, carrier.object)
                {
                    carrier.selector = selector;
                    return HANDLER_FOUND;
                }
            }
            CONTINUE_UNWIND
        }
        Some(&mut Carrier { object, selector, .. }) if actions.contains(Actions::HANDLER_FRAME) => {
            // SAFETY: the unwinder is done with the carrier once a handler is entered, and the
            // search took the selector from this frame's table.
            unsafe {
                exception.delete();
                frame.land_with(site.landing_pad, object.bits(), selector)
            }
        }
        _ if actions.contains(Actions::SEARCH_PHASE) => CONTINUE_UNWIND,
        _ if site.any(|clause| matches!(clause, Clause::Cleanup)) => {
            // SAFETY: the landing pad is this frame's, and zero selects its clean-ups.
            unsafe { frame.land(site.landing_pad, exception, 0) }
        }
        _ => CONTINUE_UNWIND,
    }
}
