//! An autorelease with no pool.

use super::findings::{self, Finding, Kind, Occurrence};
use super::introspect;
use super::records::{self, Action};
use super::stack::Stack;
use super::thread::{self, Moment};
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
    if object.class().name() == POOL_CLASS {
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

pub fn report_missing(object: Object) {
    if is_in_emptied_pool() {
        return;
    }
    let (now, class) = (Moment::now_in_full(), object.class().visible());
    let stacks = [now.stack, Stack::default(), Stack::default()];
    findings::note(Occurrence { kind: Kind::NoPool, stacks, detail: class.address() }, || {
        let mut traces = vec![findings::trace("autorelease", "Autoreleased", now)];
        // A return value that no one claims is autoreleased only by the next thing that the thread does.
        let unclaimed = records::with(object, |record| record.history().nth_back(1)).flatten();
        if let Some(event) = unclaimed.filter(|event| event.action == Action::Return) {
            traces.push(findings::trace("return", "Last returned", event.moment));
        }
        let noun = introspect::noun(Some(class));
        let summary = format!("{noun} was autoreleased with no pool in place");
        Finding {
            class: Some(introspect::class_name(class)),
            address: Some(object.address()),
            traces,
            ..Finding::new(Kind::NoPool, summary, ADVICE)
        }
    });
}
