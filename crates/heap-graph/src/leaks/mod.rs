//! The search for leaks; `docs/leaks.md` describes it for users.
//!
//! [`Search::new`] first settles which pointers own, by matching them with the retains that are
//! still outstanding. The verdicts then follow from what the roots reach.

mod abandoned;
mod claims;
mod components;
mod cycles;
mod fit;
mod half_dead;
mod holders;
mod keepers;
mod lost;
mod origin;
mod program;
mod route;
mod settle;
mod survey;
#[cfg(test)]
mod tests;

pub use abandoned::{Abandoned, Registration, Registry};
pub use cycles::Cycle;
pub use half_dead::DYING;
pub use holders::Holding;
pub use keepers::MAPPED;
pub use lost::{Blindness, Lost};
pub use origin::is_in_family;
pub use program::{Call, Class, Code, Ivar, IvarKind, Module, Program};
pub use route::{Path, Step};
pub use survey::{Held, is_zombie};

use crate::{Graph, NodeId};
use fit::Judge;
use route::Router;
use survey::Survey;

/// Decides which of the graph's `Unknown` pointers to counted nodes own them.
pub fn settle(graph: &mut Graph, program: &dyn Program) {
    settle::settle(graph, &mut Judge::new(program));
}

pub struct Search<'a> {
    survey: Survey<'a>,
    judge: Judge<'a>,
    router: Router,
}

impl<'a> Search<'a> {
    /// Settles the graph. Objects with serials below `first_own` are a parent process's.
    pub fn new(graph: &'a mut Graph, program: &'a dyn Program, first_own: u64) -> Self {
        let mut judge = Judge::new(program);
        let keepers = settle::settle(graph, &mut judge);
        Self { survey: Survey::new(graph, keepers, first_own), judge, router: Router::new(graph) }
    }

    pub fn graph(&self) -> &'a Graph {
        self.survey.graph
    }

    pub fn cycles(&mut self) -> Vec<Cycle> {
        cycles::find(&self.survey, &mut self.judge)
    }

    pub fn lost(&mut self, blindness: Blindness) -> Vec<Lost> {
        lost::find(&self.survey, &mut self.judge, blindness)
    }

    pub fn abandoned(&mut self, registrations: &[Registration]) -> Vec<Abandoned> {
        abandoned::find(&self.survey, &mut self.judge, registrations)
    }

    pub fn half_dead(&mut self) -> Vec<NodeId> {
        half_dead::find(&self.survey, &mut self.judge)
    }

    pub fn explain(&mut self, object: NodeId) -> Holding {
        holders::explain(&self.survey, &mut self.router, object)
    }

    pub fn pointers_to(&self, object: NodeId) -> Vec<Step> {
        holders::pointers_to(&self.survey, object)
    }
}
