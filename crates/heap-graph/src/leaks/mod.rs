//! The search for leaks; `docs/leaks.md` describes it for users.
//!
//! Counts are exact and pointers are hints. So [`Search::new`] first gives each of an object's
//! references to the pointer with the best evidence for it (`evidence`, `matching`, `ownership`).
//! The verdicts then follow from what the roots own, one module for each kind.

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
mod search;
#[cfg(test)]
mod tests;

pub use abandoned::{Abandoned, Registration, Registry};
pub use buffers::MAPPED;
pub use cycles::Cycle;
pub use evidence::Evidence;
pub use half_dead::DYING;
pub use holders::Holding;
pub use lookup::{DECODERS, is_in_family};
pub use lost::{Blindness, Lost};
pub use program::{Call, Calls, Class, Code, Ivar, IvarKind, Module, Program};
pub use route::{Path, Step};
pub use search::{Doubt, Held, Holdings, Search, Verdict, is_zombie};

/// Decides which of the graph's `Unknown` pointers to counted nodes own them.
pub fn settle(graph: &mut crate::Graph, program: &dyn Program) {
    ownership::settle(graph, program);
}
