//! An autorelease with no pool.

use crate::check::process::thread;
use crate::check::record::stack::{Moment, Stack};
use crate::check::record::{introspect, symbols};
use crate::check::report::{self, Finding, Kind, Occurrence};
use crate::class::{registry, selectors};
use crate::dispatch::{responds_to, send::send};
use crate::object::{Id, Object};
use std::ffi::CStr;

const ADVICE: &str = "\
The object stays until its thread ends, and on the main thread for ever. Put an
@autoreleasepool around this call, or around the body of the thread.";

const POOL_CLASS: &CStr = c"NSAutoreleasePool";

#[inline(always)]
pub fn note_allocation(object: Object) {
    let class = object.class();
    // SAFETY: a name is a terminated string. Few get past their first letters, and none is measured.
    if unsafe { libc::strcmp(class.name_pointer(), POOL_CLASS.as_ptr()) } == 0 {
        thread::current().uses_pool_objects.set(true);
    }
}

/// GNUstep's `-emptyPool` pops its pool and goes on using it, so only GNUstep can say whether one is
/// in place. A thread that never used its pools is not asked, since that would register it.
fn is_in_emptied_pool() -> bool {
    let uses_pool_objects = &thread::current().uses_pool_objects;
    if !uses_pool_objects.get() {
        return false;
    }
    let current_pool = selectors::register(c"currentPool", None);
    let class =
        registry::look_up(POOL_CLASS).filter(|class| responds_to(class.metaclass(), current_pool));
    // The answer may itself take an autorelease.
    uses_pool_objects.set(false);
    // SAFETY: the method takes nothing and returns an object.
    let pool = class.map(|class| unsafe { send::<Id>(class.as_object().id(), current_pool) });
    uses_pool_objects.set(true);
    pool.is_some_and(|pool| !pool.is_nil())
}

/// The outermost frame of the program's own code, in whose function one pool would serve the thread.
fn outermost(stack: Stack) -> Option<Stack> {
    stack.outwards().filter(|frame| frame.is_own()).last()
}

fn entry_point(outermost: Stack) -> Option<String> {
    let frame = symbols::describe(outermost.function()).pop()?;
    Some(frame.function.clone().unwrap_or_else(|| frame.to_string()))
}

/// `returned` is where the object was a return value that its caller did not claim.
pub fn report_missing(object: Object, returned: Option<Moment>) {
    if is_in_emptied_pool() {
        return;
    }
    let (now, class) = (Moment::now(), object.class().visible());
    let origin = returned.unwrap_or(now);
    let outermost = outermost(origin.stack);
    let stacks = [now.stack, origin.stack, outermost.unwrap_or_default()];
    let detail = class.address();
    report::note(Occurrence { kind: Kind::NoPool, stacks, detail }, || {
        let mut traces = vec![report::trace("autorelease", "Autoreleased", now)];
        traces.extend(returned.map(|moment| report::trace("return", "Last returned", moment)));
        let entry = outermost.and_then(entry_point);
        let note =
            |entry| format!("This stands for every missing pool in threads that begin in {entry}.");
        let noun = introspect::noun(Some(class));
        let summary = format!("{noun} was autoreleased with no pool in place");
        Finding {
            site: symbols::site(origin.stack),
            class: Some(introspect::class_name(class)),
            address: Some(object.address()),
            traces,
            notes: entry.iter().map(note).collect(),
            group: entry,
            ..Finding::new(Kind::NoPool, summary, ADVICE)
        }
    });
}
