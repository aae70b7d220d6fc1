//! The search for leaks; `docs/leaks.md` describes it for users.
//!
//! Counts are exact and pointers are hints. So [`Search::new`] first gives each of an object's
//! references to the pointer with the best evidence for it (`evidence`, `matching`, `ownership`).
//! The verdicts then follow from what the roots own (`survey`).

mod abandoned;
mod buffers;
pub(crate) mod components;
mod cycles;
mod evidence;
mod half_dead;
mod holders;
mod lookup;
mod lost;
mod matching;
mod ownership;
mod program;
mod route;
mod survey;
#[cfg(test)]
mod tests;

pub use abandoned::{Abandoned, Registration, Registry};
pub use buffers::MAPPED;
pub use cycles::Cycle;
pub use evidence::Evidence;
pub use half_dead::DYING;
pub use holders::Holding;
pub use lookup::is_in_family;
pub use lost::{Blindness, Lost};
pub use program::{Call, Class, Code, Ivar, IvarKind, Module, Program};
pub use route::{Path, Step};
pub use survey::{Doubt, Held, Verdict, is_zombie};

use crate::{Graph, LedgerLine, NodeId};
use lookup::Lookup;
use route::Router;
use survey::Survey;

/// Decides which of the graph's `Unknown` pointers to counted nodes own them.
pub fn settle(graph: &mut Graph, program: &dyn Program) {
    ownership::settle(graph, &mut Lookup::new(program));
}

pub struct Search<'a> {
    survey: Survey<'a>,
    lookup: Lookup<'a>,
    router: Router,
}

impl<'a> Search<'a> {
    /// Settles the graph. Nodes with serials below `first_own` are a parent process's.
    pub fn new(graph: &'a mut Graph, program: &'a dyn Program, first_own: u64) -> Self {
        let mut lookup = Lookup::new(program);
        let settled = ownership::settle(graph, &mut lookup);
        Self { survey: Survey::new(graph, settled, first_own), lookup, router: Router::new(graph) }
    }

    pub fn graph(&self) -> &'a Graph {
        self.survey.graph
    }

    pub fn cycles(&mut self) -> Vec<Cycle> {
        cycles::find(&self.survey, &mut self.lookup, &mut self.router)
    }

    /// Objects and blocks of plain memory.
    pub fn lost(&mut self, blindness: Blindness) -> Vec<Lost> {
        lost::find(&self.survey, &mut self.lookup, blindness)
    }

    pub fn abandoned(&mut self, registrations: &[Registration]) -> Vec<Abandoned> {
        abandoned::find(&self.survey, &mut self.lookup, &mut self.router, registrations)
    }

    pub fn half_dead(&mut self) -> Vec<NodeId> {
        half_dead::find(&self.survey, &mut self.lookup)
    }

    pub fn holding(&mut self, object: NodeId) -> Holding {
        holders::holding(&self.survey, &mut self.router, object)
    }

    /// Each with the best evidence that one of the object's retains is its own.
    pub fn pointers_to(&mut self, object: NodeId) -> Vec<(Step, Evidence)> {
        holders::pointers_to(&self.survey, &mut self.lookup, object)
    }

    /// The object's retains that were given to no pointer.
    pub fn unmatched(&self, object: NodeId) -> Vec<LedgerLine> {
        self.survey.unmatched.of(object).iter().map(|it| it.line).collect()
    }
}
