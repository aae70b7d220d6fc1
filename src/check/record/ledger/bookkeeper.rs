//! Pairing off the lines of a ledger: each release cancels the retain that fits it best.

use super::lines::{Ledger, Line};
use crate::check::record::event::Action;
use crate::check::record::stack::Stack;
use crate::check::record::symbols::methods::{Method, Methods, Role};
use arcrt_heap_graph::leaks::is_in_family;
use smallvec::SmallVec;
use std::cmp::Reverse;
use std::sync::Arc;

/// Why a release may answer a retain, from the weakest reason to the strongest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    None,
    /// Methods of one class did both. A guilty release often fits as well as this.
    Class,
    /// Both are in the platform's libraries, which are taken to be right.
    Platform,
    /// A `dealloc` gave up a reference, and its class had the object made.
    Maker,
    /// A variable was filled, and a `dealloc` gave up a reference.
    Variable,
    /// Methods of one class did both, and the release is in a `dealloc` or in the platform.
    Owner,
    /// The releasing function got the reference from a call that it made.
    HandedUp,
    Function,
}

/// Making one takes the class lock; using it takes none.
pub struct Bookkeeper(Arc<Methods>);

impl Default for Bookkeeper {
    fn default() -> Self {
        Self(Methods::current())
    }
}

impl Bookkeeper {
    /// The references that are most likely still held. There are as many as the balance says.
    pub fn outstanding(&self, ledger: Ledger) -> Ledger {
        let mut rest = self.pair_off(ledger, Fit::None);
        rest.0.retain(|line| line.count > 0);
        rest
    }

    /// What is left when only clear matches cancel, so that a guilty release stays in sight.
    pub fn unbalanced(&self, ledger: Ledger) -> Ledger {
        self.pair_off(ledger, Fit::Platform)
    }

    /// Whether the line is of releases that the program asked for itself, outside any `dealloc`.
    pub fn is_suspect(&self, line: &Line) -> bool {
        line.count < 0 && !self.empties_member(line, self.0.behind(line.stack()))
    }

    /// Whether a release gives up what an object or a container held, and not a local reference.
    fn empties_member(&self, release: &Line, method: Option<Method>) -> bool {
        release.event.is_lasting_store()
            || !release.stack().is_own()
            || method.is_some_and(|method| method.role == Role::Destroys)
    }

    fn pair_off(&self, mut ledger: Ledger, least: Fit) -> Ledger {
        let lines = &mut ledger.0;
        if lines.iter().all(|line| line.count > 0) {
            return ledger;
        }
        let methods: SmallVec<[_; 16]> =
            lines.iter().map(|line| self.0.behind(line.stack())).collect();
        let with_sign = |sign| {
            (0..lines.len())
                .filter(|&at| lines[at].count.signum() == sign)
                .collect::<SmallVec<[_; 16]>>()
        };
        let (retains, mut pairs) = (with_sign(1), SmallVec::<[_; 16]>::new());
        for out in with_sign(-1) {
            for &into in &retains {
                let (release, retain) = (&lines[out], &lines[into]);
                let fit = self.fit((release, methods[out]), (retain, methods[into]));
                // A loop's retains and releases are as many. After that, a local reference is
                // most often the one that the object came with.
                let is_loop = retain.count > 1 && retain.count == -release.count;
                let came_with = matches!(retain.event.action(), Action::Allocate | Action::Return);
                let is_local = fit == Fit::Function || !self.empties_member(release, methods[out]);
                let is_apt = is_local == (came_with && !retain.event.is_lasting_store());
                let is_spoken_for = is_local && retain.event.is_lasting_store();
                let nearness = release.stack().common_tail(retain.stack()).depth();
                // What a getter retains is its caller's to release, and not its `dealloc`'s.
                let is_getters = !is_local
                    && retain.event.action() == Action::Retain
                    && !retain.event.is_lasting_store()
                    && methods[into].is_some_and(|method| method.role == Role::Gets);
                let rank =
                    (fit, !is_getters, is_loop, is_apt, !is_spoken_for, nearness, Reverse(into));
                pairs.extend((fit >= least).then_some((rank, out, into)));
            }
        }
        pairs.sort_unstable();
        for &(_, out, into) in pairs.iter().rev() {
            let both = lines[into].count.min(-lines[out].count);
            lines[into].count -= both;
            lines[out].count += both;
        }
        lines.retain(|line| line.count != 0);
        ledger
    }

    fn fit(&self, release: (&Line, Option<Method>), retain: (&Line, Option<Method>)) -> Fit {
        let ((release, releaser), (retain, retainer)) = (release, retain);
        let is_kin = releaser.zip(retainer).is_some_and(|(a, b)| self.0.are_related(a, b));
        let destroys = releaser.is_some_and(|method| method.role == Role::Destroys);
        let is_platform = !release.stack().is_own() && !retain.stack().is_own();
        if retain.is_owed_by(release.routine) {
            Fit::Function
        } else if self.is_handed_up(retain, release.stack()) {
            Fit::HandedUp
        } else if is_kin && (destroys || is_platform || release.event.is_lasting_store()) {
            Fit::Owner
        } else if destroys && release.stack().is_own() && retain.event.is_lasting_store() {
            Fit::Variable
        } else if destroys && releaser.is_some_and(|it| self.was_made_for(retain, it)) {
            Fit::Maker
        } else if is_platform {
            Fit::Platform
        } else if is_kin {
            Fit::Class
        } else {
            Fit::None
        }
    }

    /// Whether the line is an allocation that was handed up to a method of the owner's class.
    fn was_made_for(&self, retain: &Line, owner: Method) -> bool {
        const MOST_CALLS: usize = 8;
        if retain.event.action() != Action::Allocate {
            return false;
        }
        for method in retain.stack().outwards().take(MOST_CALLS).filter_map(|it| self.0.at(it)) {
            if self.0.are_related(method, owner) {
                return true;
            }
            let is_init = is_in_family(&method.selector.to_string_lossy(), "init");
            if method.role != Role::Creates && !is_init {
                break;
            }
        }
        false
    }

    fn is_handed_up(&self, retain: &Line, release: Stack) -> bool {
        if retain.event.is_lasting_store() {
            return false;
        }
        // As in `-decodeObject`, which gets a reference and autoreleases it with its tail call.
        let is_created = self.0.at(retain.stack()).is_some_and(|it| it.role == Role::Creates);
        if is_created && retain.stack().caller().and_then(Stack::caller) == Some(release) {
            return true;
        }
        // If the releasing call has a frame beneath it, the release was that frame's tail call.
        let is_releaser = |frame: Stack| {
            (frame.function(), frame.caller()) == (release.function(), release.caller())
        };
        let mut callees = retain.stack().outwards().take_while(|it| it.depth() > release.depth());
        let callee = callees.find(|callee| callee.caller().is_some_and(is_releaser));
        callee.is_some_and(|callee| match (self.0.at(callee), retain.event.action()) {
            (Some(Method { role: Role::Creates, .. }), _) => true,
            (method, Action::Allocate) => {
                method.is_none() || !callee.is_own() || callee.caller() == Some(release)
            }
            _ => false,
        })
    }
}
