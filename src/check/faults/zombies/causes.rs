//! Why a dead object was used, if the evidence picks one cause.

use super::clues;
use super::misuse::Misuse;
use crate::check::process::thread;
use crate::check::record::dangling::Holder;
use crate::check::record::event::{Action, Event};
use crate::check::record::history::Record;
use crate::check::record::stack::{Moment, Stack};
use crate::check::record::symbols::{
    self,
    methods::{Methods, Role},
};
use arcrt_heap_graph::leaks::is_in_family;

pub struct Evidence<'a> {
    pub misuse: Misuse,
    pub now: Moment,
    pub record: &'a Record,
    pub death: Option<Event>,
    /// An ivar that still points to the object.
    pub holder: Option<&'a Holder>,
    /// A release by the program that no retain answers.
    pub suspect: Option<Event>,
    /// The use is in a `dealloc` that was put off until after its owner's.
    pub is_late: bool,
    pub methods: &'a Methods,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Cause {
    /// With the stack of the retain.
    KeptDuringDealloc(Stack),
    /// With the stack of the copy.
    SharedByCopy(Stack),
    IgnoredInit,
    ReleaseBeforeRetain,
    KeyValueObserver,
    NotificationObserver,
    Race,
    EscapedPool,
    DanglingIvar,
    UnclearedIvar,
    ExtraRelease,
    OutlivedParent,
    UnownedPointer,
}

impl Cause {
    /// As in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::KeptDuringDealloc(_) => "kept_during_dealloc",
            Self::SharedByCopy(_) => "shared_by_copy",
            Self::IgnoredInit => "ignored_init",
            Self::ReleaseBeforeRetain => "release_before_retain",
            Self::KeyValueObserver | Self::NotificationObserver => "observer",
            Self::Race => "race",
            Self::EscapedPool => "escaped_pool",
            Self::DanglingIvar => "dangling_ivar",
            Self::UnclearedIvar => "uncleared_ivar",
            Self::ExtraRelease => "extra_release",
            Self::OutlivedParent => "outlived_parent",
            Self::UnownedPointer => "unowned_pointer",
        }
    }
}

impl Evidence<'_> {
    pub fn cause(&self) -> Option<Cause> {
        self.usual_mistake().or_else(|| self.cause_from_ownership())
    }

    /// Those that have a mark of their own in the stacks.
    fn usual_mistake(&self) -> Option<Cause> {
        if let Some(retain) = clues::retain_while_dying(self.record.serial()) {
            return Some(Cause::KeptDuringDealloc(retain));
        }
        if let Some(copy) = clues::bitwise_copy(self.record.serial())
            && self.is_copy_to_blame()
        {
            return Some(Cause::SharedByCopy(copy));
        }
        if self.died_in_its_init() {
            return Some(Cause::IgnoredInit);
        }
        if self.shows_race() {
            return Some(Cause::Race);
        }
        if self.died_in_this_setter() {
            return Some(Cause::ReleaseBeforeRetain);
        }
        self.observer().filter(|_| self.suspect.is_none() && !self.misuse.gives_up_reference())
    }

    fn cause_from_ownership(&self) -> Option<Cause> {
        let gives_up = self.misuse.gives_up_reference();
        let was_drained = self.death.is_some_and(|death| death.action() == Action::Drain);
        if let Some(holder) = self.holder {
            if holder.owns == Some(true) {
                return Some(Cause::ExtraRelease);
            } else if holder.owns.is_none() && !was_drained && self.was_taken_by(holder) {
                let is_owners = |event: Event| self.is_by(holder, event);
                if gives_up || !self.suspect.is_none_or(is_owners) {
                    return Some(Cause::ExtraRelease);
                }
                return self.death.is_some_and(is_owners).then_some(Cause::UnclearedIvar);
            } else if holder.is_dying && (holder.owns.is_some() || self.is_late) && !gives_up {
                return Some(Cause::OutlivedParent);
            } else if holder.owns == Some(false) && !gives_up {
                return Some(Cause::DanglingIvar);
            }
        }
        if gives_up || self.suspect.is_some() {
            Some(Cause::ExtraRelease)
        } else if was_drained {
            Some(Cause::EscapedPool)
        } else if self.holder.is_some() {
            Some(Cause::DanglingIvar)
        } else if self.died_on_a_running_thread() {
            // A race and an unowned pointer fit equally well.
            None
        } else {
            Some(Cause::UnownedPointer)
        }
    }

    pub fn events(&self) -> impl Iterator<Item = Event> {
        let ledger: Vec<_> = self.record.ledger().lines().iter().map(|line| line.event).collect();
        self.record.history().chain(ledger).chain([self.record.allocation()])
    }

    fn selector_at(&self, frame: Stack) -> &str {
        self.methods.at(frame).and_then(|method| method.selector.to_str().ok()).unwrap_or_default()
    }

    fn is_by(&self, holder: &Holder, event: Event) -> bool {
        let method = self.methods.behind(event.stack().asker());
        method.is_some_and(|method| self.methods.is_inherited_by(method, holder.class))
    }

    fn was_taken_by(&self, holder: &Holder) -> bool {
        let takes = |event: &Event| matches!(event.action(), Action::Allocate | Action::Retain);
        self.events().filter(takes).any(|event| self.is_by(holder, event))
    }

    /// No copying method made up for the copy, and an owner's `dealloc` or setter has met the other's.
    fn is_copy_to_blame(&self) -> bool {
        let is_in = |stack: Stack, family| {
            stack.outwards().any(|frame| is_in_family(self.selector_at(frame), family))
        };
        let is_in_copy = |stack| is_in(stack, "copy") || is_in(stack, "mutableCopy");
        let is_owners = |stack: Stack| {
            is_in(stack, "set")
                || stack
                    .outwards()
                    .any(|it| self.methods.at(it).is_some_and(|it| it.role == Role::Destroys))
        };
        !self.events().any(|event| event.action() == Action::Retain && is_in_copy(event.stack()))
            && self.death.is_some_and(|death| is_owners(death.stack()))
    }

    /// The call that allocated it went on to an initialiser, which released it.
    fn died_in_its_init(&self) -> bool {
        let (Some(death), birth) = (self.death, self.record.allocation().stack().asker()) else {
            return false;
        };
        let callees = death.stack().outwards().take_while(|&it| !it.is_same_frame(birth));
        let outermost = callees.last().filter(|it| it.caller().is_some());
        death.action() == Action::Release
            && outermost.is_some_and(|frame| is_in_family(self.selector_at(frame), "init"))
            && self.events().all(|event| {
                event.action() != Action::Retain || event.stack().depth() > birth.depth()
            })
    }

    /// A setter is retaining or copying what it has just released.
    fn died_in_this_setter(&self) -> bool {
        let setter = self.now.stack.asker();
        let takes = match self.misuse.selector() {
            Some(selector) => {
                is_in_family(&selector, "copy") || is_in_family(&selector, "mutableCopy")
            }
            None => matches!(self.misuse, Misuse::Retain),
        };
        takes
            && is_in_family(self.selector_at(setter), "set")
            && self.death.is_some_and(|death| {
                death.thread() == self.now.thread
                    && death.stack().outwards().any(|it| it.is_same_frame(setter) && it != setter)
            })
    }

    /// The platform is telling its observers of something.
    fn observer(&self) -> Option<Cause> {
        let platform = self.now.stack.outwards().take_while(|frame| !frame.is_own());
        let sent = self.misuse.selector();
        sent.as_deref().into_iter().chain(platform.map(|it| self.selector_at(it))).find_map(
            |name| {
                if name.starts_with("observeValueForKeyPath:")
                    || name.contains("ChangeValueForKey:")
                {
                    Some(Cause::KeyValueObserver)
                } else if name.starts_with("postNotification") || name == "_postAndRelease:" {
                    Some(Cause::NotificationObserver)
                } else {
                    None
                }
            },
        )
    }

    fn died_on_a_running_thread(&self) -> bool {
        let thread = self.death.map(Event::thread);
        thread.is_some_and(|it| it != self.now.thread && thread::is_running(it))
    }

    /// Another thread, which runs beside this one, replaced it in a variable or ran the same line.
    fn shows_race(&self) -> bool {
        let Some(death) = self.death.filter(|_| self.died_on_a_running_thread()) else {
            return false;
        };
        let is_replacement = |event: Event| {
            event.lowers_count()
                && event.thread() != self.now.thread
                && (event.is_lasting_store() && !self.is_in_dealloc(event)
                    || self.is_in_setter(event))
        };
        let is_holder_unowned = self.holder.is_some_and(|holder| holder.owns == Some(false));
        death.stack().site() == self.now.stack.site()
            || self.record.history().any(is_replacement) && !is_holder_unowned
    }

    fn is_in_dealloc(&self, event: Event) -> bool {
        self.methods.behind(event.stack().asker()).is_some_and(|it| it.role == Role::Destroys)
    }

    /// The release is often the setter's tail call.
    fn is_in_setter(&self, event: Event) -> bool {
        let call = event.stack().asker();
        let sent = symbols::selector_sent(call);
        let names = [Some(self.selector_at(call)), sent.and_then(|it| self.methods.spelling(it))];
        names.into_iter().flatten().any(|name| is_in_family(name, "set"))
    }
}
