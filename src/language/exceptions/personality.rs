//! The routines that the unwinder asks what a frame wants to do about an exception.

use super::lsda::{CallSite, Clause};
use super::unwinder::{Actions, CONTINUE_UNWIND, Exception, Frame, HANDLER_FOUND, Reason};
use super::{Contents, boxing, catching, cxx, payload, throwing};
use crate::object::{Class, Name};
use crate::sys::report::fatal;

/// The clause of a frame that takes an exception.
struct Match {
    selector: isize,
    box_class: Option<Class>,
}

/// For Objective-C functions, whose handlers name a class, `@id`, or nothing.
pub fn objective_c(actions: Actions, exception: Exception, frame: Frame) -> Reason {
    let Some(mut site) = CallSite::of(frame) else { return CONTINUE_UNWIND };
    let is_searching = actions.contains(Actions::SEARCH_PHASE);
    if is_searching {
        cxx::look_for_library_behind(exception);
        cxx::Thrown::recognize(exception).inspect(|&thrown| catching::notice_in_flight(thrown));
    }
    let may_catch =
        actions.intersects(Actions::SEARCH_PHASE | Actions::HANDLER_FRAME | Actions::FORCE_UNWIND);
    let mut has_cleanup = false;
    let found = site.find_map(|clause| match clause {
        Clause::Catch { selector, type_entry } if may_catch => {
            // SAFETY: in an Objective-C function an entry is null or a terminated name.
            let name = unsafe { Name::from_ptr(type_entry.cast()) };
            try_clause(selector, name, exception)
        }
        clause => {
            has_cleanup |= matches!(clause, Clause::Cleanup);
            None
        }
    });
    let selector = match found {
        Some(_) if is_searching => return HANDLER_FOUND,
        Some(Match { selector, box_class }) => {
            box_class.inspect(|&class| boxing::order(exception, class));
            selector
        }
        None if has_cleanup && !is_searching => 0,
        None => return CONTINUE_UNWIND,
    };
    // SAFETY: both come from this frame's table; zero selects its cleanups.
    unsafe { frame.land(site.landing_pad, exception, selector) }
}

fn try_clause(selector: isize, name: Option<Name>, exception: Exception) -> Option<Match> {
    let plainly = Match { selector, box_class: None };
    let Some(name) = name else { return Some(plainly) };
    match Contents::of(exception) {
        Contents::Object(object) => {
            (name == c"@id".into() || payload::is_kind_of(object, name)).then_some(plainly)
        }
        _ if exception.is_forced() => None,
        // Only the box's own class takes it: code that catches every object does not expect more.
        _ => boxing::class_for(exception)
            .filter(|class| class.unmeasured_name() == name)
            .map(|class| Match { selector, box_class: Some(class) }),
    }
}

/// For Objective-C++ functions, whose tables are C++'s.
pub fn objective_cxx(actions: Actions, exception: Exception, frame: Frame) -> Reason {
    let Some(library) = cxx::library().or_else(|| cxx::look_for_library(frame.function_start()))
    else {
        return run_cleanups_only(actions, exception, frame);
    };
    // Clang ends `@finally` by handing the exception straight to the unwinder. Left at that, the
    // C++ library would destroy it in flight, and with no handler control would run off the end of
    // the function. Nothing has been unwound yet, so it is thrown properly from here instead.
    if library.is_handling(exception) {
        throwing::rethrow_caught_in_cxx(library, exception);
    }
    cxx::Thrown::recognize(exception).inspect(|&thrown| catching::notice_in_flight(thrown));
    library.personality(actions, exception, frame)
}

/// Objective-C++ that only has destructors to run links without a C++ library.
fn run_cleanups_only(actions: Actions, exception: Exception, frame: Frame) -> Reason {
    let Some(mut site) = CallSite::of(frame) else { return CONTINUE_UNWIND };
    if !site.all(|clause| matches!(clause, Clause::Cleanup)) {
        fatal!(
            "an exception reached the Objective-C++ function at {:#x}, whose C++ library exports \
             no symbols. Link that file against a shared libstdc++ or libc++.",
            frame.function_start()
        );
    }
    if actions.contains(Actions::SEARCH_PHASE) {
        return CONTINUE_UNWIND;
    }
    // SAFETY: the landing pad is this frame's, and zero selects its cleanups.
    unsafe { frame.land(site.landing_pad, exception, 0) }
}
