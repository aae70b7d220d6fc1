//! Sending `-autorelease` to a class that overrides it.

use super::autorelease_mark::Mark;
use super::optional::send_as;
use crate::class::selectors::known;
use crate::object::{Class, Id, Object};

pub use super::autorelease_mark::is_being_sent_to;

pub fn send(class: Class, object: Object) -> Id {
    let _mark = Mark::set(object.id());
    // SAFETY: `-autorelease` returns an object.
    unsafe { send_as(class, object.id(), known::AUTORELEASE) }
}
