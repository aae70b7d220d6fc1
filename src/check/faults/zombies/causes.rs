//! Why a dead object was used, as far as the evidence shows, and what to do about it.

use super::misuse::Misuse;
use crate::check::record::dangling::Holder;
use crate::check::record::event::{Action, Event};
use crate::check::record::history::Record;
use crate::check::record::stack::Moment;

pub struct Evidence<'a> {
    pub misuse: Misuse,
    pub now: Moment,
    pub record: &'a Record,
    pub death: Option<Event>,
    /// An ivar that still points to the object.
    pub holder: Option<&'a Holder>,
    /// The ledger has a release by the program that no retain answers.
    pub has_suspect: bool,
    /// The use is in a `dealloc` that was put off until after its owner's.
    pub is_late: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Cause {
    Race,
    EscapedPool,
    DanglingIvar,
    ExtraRelease,
    OutlivedParent,
    UnownedPointer,
}

impl Evidence<'_> {
    pub fn cause(&self) -> Cause {
        let owns = self.holder.map(|holder| holder.owns);
        let was_drained = self.death.is_some_and(|death| death.action() == Action::Drain);
        let gives_up = self.misuse.gives_up_reference();
        let is_orphan =
            |holder: &Holder| holder.is_dying && (holder.owns.is_some() || self.is_late);
        if owns == Some(Some(true)) {
            Cause::ExtraRelease
        } else if self.holder.is_some_and(is_orphan) && !gives_up {
            Cause::OutlivedParent
        } else if owns == Some(Some(false)) && !gives_up {
            Cause::DanglingIvar
        } else if self.shows_race() {
            Cause::Race
        } else if gives_up || self.has_suspect {
            Cause::ExtraRelease
        } else if was_drained {
            Cause::EscapedPool
        } else if owns.is_some() {
            Cause::DanglingIvar
        } else {
            Cause::UnownedPointer
        }
    }

    /// Whether another thread let go of it in a way that this thread could not have known of.
    fn shows_race(&self) -> bool {
        let Some(death) = self.death.filter(|death| death.thread() != self.now.thread) else {
            return false;
        };
        let was_replaced = self.record.history().any(|event| {
            event.lowers_count() && event.is_lasting_store() && event.thread() != self.now.thread
        });
        let is_same_code = death.stack().site() == self.now.stack.site();
        let is_unexplained = death.action() == Action::Release
            && !self.has_suspect
            && self.holder.is_none()
            && !self.misuse.gives_up_reference();
        was_replaced && !self.has_suspect || is_same_code || is_unexplained
    }
}

impl Cause {
    /// As in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Race => "race",
            Self::EscapedPool => "escaped_pool",
            Self::DanglingIvar => "dangling_ivar",
            Self::ExtraRelease => "extra_release",
            Self::OutlivedParent => "outlived_parent",
            Self::UnownedPointer => "unowned_pointer",
        }
    }

    pub fn advice(self, misuse: Misuse, holder: Option<&Holder>) -> String {
        let ivar = holder.map_or("The ivar", |holder| &holder.name);
        match self {
            Self::Race => "\
This looks like a race: another thread released the object while this one was about to use
it. Declare the property atomic, or hold one lock around every read and write of it."
                .into(),
            Self::EscapedPool => "\
The object escaped its autorelease pool, which released it when it ended. Keep it in a
strong variable (or retain it) inside the pool. For an out-parameter such as NSError **,
assign to it only after the pool has ended."
                .into(),
            Self::DanglingIvar => format!(
                "\
{ivar} is a dangling pointer: it does not retain the object, and was not cleared when
that died. Make it weak or strong, or set it to nil before the object goes."
            ),
            Self::ExtraRelease if matches!(misuse, Misuse::DiedInPool) => "\
This is an extra release: the pool will release the object once more. An autorelease gives
up a reference just as a release does, so remove one of the two, or retain the object first."
                .into(),
            Self::ExtraRelease => "\
This is an extra release: some code gave up a reference that it did not own. Remove that
release (or autorelease, or __bridge_transfer), or add the retain that it relies on."
                .into(),
            Self::OutlivedParent => format!(
                "\
A child outlived its parent, so {ivar} is dangling in its dealloc. Something else held the
child, or its death was deferred because deaths nested too deeply. Make that pointer weak,
or have the parent clear it before it lets the child go."
            ),
            Self::UnownedPointer => "\
Every release of the object was matched by a retain, so the code that uses it kept a pointer
without owning it. Make that pointer strong (or retain it), or make it weak."
                .into(),
        }
    }
}
