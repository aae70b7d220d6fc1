//! Knowing a repeat without describing it again.

use crate::check::record::stack::Stack;
use crate::check::record::symbols::{self, Frame};
use arcrt_findings::Kind;

/// Two that have the same kind and `detail`, and whose stacks point to the same places, are one
/// finding.
#[derive(PartialEq, Eq, Hash)]
pub struct Occurrence {
    pub kind: Kind,
    pub stacks: [Stack; 3],
    /// Stands for whatever else the summary depends on, such as the class.
    pub detail: usize,
}

/// What is left of an occurrence when its callers are ignored, as far as the suppressions let them be.
#[derive(PartialEq, Eq, Hash)]
pub struct Outline {
    kind: Kind,
    detail: usize,
    sites: [Option<Frame>; 3],
    /// The lines of the rules that name a frame of its stacks.
    rules: Vec<usize>,
}

impl Outline {
    pub fn of(&Occurrence { kind, stacks, detail }: &Occurrence) -> Self {
        let mut rules = Vec::new();
        let sites = stacks.map(|stack| {
            let calls = symbols::Calls::recalled(stack);
            rules.extend(calls.rules());
            calls.site().cloned()
        });
        rules.sort_unstable();
        rules.dedup();
        Self { kind, detail, sites, rules }
    }
}
