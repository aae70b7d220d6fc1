//! Who asked for an allocation, a retain or a release. The innermost frames may only pass the
//! request on, as `+new` and an override of `-retain` do, and would make all callers look alike.

use super::base;
use super::stack::{Moment, Stack, WordTable};
use crate::class::selectors::{self, known};
use crate::class::{lookup, registry};
use crate::object::{Class, Object, Sel};
use crate::sys::image;

/// Whether the call that returns to an address is plumbing.
pub static VERDICTS: WordTable<()> = WordTable::new(());

/// The present moment, with [`Stack::asker`] made ready.
#[inline(always)]
pub fn request_for(object: Object) -> Moment {
    let moment = Moment::now();
    find_asker_once(moment.stack, object);
    moment
}

/// Makes [`Stack::asker`] ready, for the stack of an event of `object`.
#[inline(always)]
pub fn find_asker_once(stack: Stack, object: Object) {
    if stack.known_asker().is_none() {
        find_asker(stack, object.class());
    }
}

#[cold]
#[inline(never)]
fn find_asker(stack: Stack, class: Class) {
    // The code that the handler has interrupted may hold the lock of the classes.
    if stack.is_in_signal_handler() {
        return stack.set_asker(stack);
    }
    let is_plumbing = |frame: Stack| {
        let key = frame.return_address() as u64;
        let verdict = VERDICTS.view().get(key).unwrap_or_else(|| {
            let verdict = passes_request_on(frame, class).into();
            VERDICTS.get_or_insert(key, |()| verdict)
        });
        verdict != 0
    };
    stack.set_asker(stack.outwards().find(|&frame| !is_plumbing(frame)).unwrap_or(stack));
}

fn passes_request_on(frame: Stack, class: Class) -> bool {
    let has = |class: Class, names: &[Sel]| {
        let find = |class| names.iter().filter_map(move |&name| lookup::find(class, name));
        class.ancestry().flat_map(find).any(|method| method.imp() as usize == frame.function())
    };
    let is_pool_method = || {
        let pools = registry::look_up(c"NSAutoreleasePool");
        let add = [selectors::register(c"addObject:", None)];
        pools.is_some_and(|pools| has(pools, &add) || has(pools.metaclass(), &add))
    };
    // The program's own copying methods also retain what the copy holds.
    let copying = [known::COPY, known::COPY_WITH_ZONE];
    has(class, &[known::RETAIN, known::RELEASE, known::AUTORELEASE, known::RETAIN_WEAK_REFERENCE])
        || has(class.metaclass(), &[known::ALLOC, known::ALLOC_WITH_ZONE, known::NEW])
        || !frame.is_own() && has(class, &copying)
        || is_pool_method()
        || base::WRAPPED.iter().any(|(_, &function)| function == frame.function())
        || is_foundation_function(frame.function())
}

fn is_foundation_function(function: usize) -> bool {
    const NAMES: [&str; 3] =
        ["NSAllocateObject", "NSIncrementExtraRefCount", "NSDecrementExtraRefCountWasZero"];
    let is_it = |image: &image::Image| {
        Some(NAMES.iter().any(|name| image.definition(name) == Some(function)))
    };
    image::with_containing(function, is_it) == Some(true)
}
