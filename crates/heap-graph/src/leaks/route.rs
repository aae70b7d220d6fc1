//! Shortest ways through a graph, told in steps from object to object.

use super::buffers::{Pointer, is_memory};
use crate::{Edge, EdgeName, Graph, Name, NodeId, Ownership};
use foldhash::HashMap;
use std::collections::VecDeque;
use std::collections::hash_map::Entry;
use std::ops::ControlFlow;

/// A path shows a longer run of the same ivar as one step with a number.
const LONGEST_SPELLED_OUT: usize = 3;
const MOST_STEPS: usize = 24;

/// How an object or a root holds the next object, directly or through plain memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Step {
    pub holder: NodeId,
    /// In the holder itself.
    pub via: EdgeName,
    /// That of the pointer to the next object.
    pub ownership: Ownership,
    /// How many alike follow one another, this one included.
    pub repeats: usize,
}

/// Steps with one label are the same place in the program's source.
pub type Label = (Name, Option<EdgeName>);

impl Step {
    /// `first` is in the holder, and `last` points to the next object. They may be the same.
    pub(super) fn new(graph: &Graph, first: Pointer, last: Pointer) -> Self {
        let (via, ownership) = (first.edge(graph).name, last.edge(graph).ownership);
        Self { holder: first.from, via, ownership, repeats: 1 }
    }

    pub fn label(&self, graph: &Graph) -> Label {
        let via = match self.via {
            EdgeName::Ivar(_) => Some(self.via),
            EdgeName::Association(_) => Some(EdgeName::Association(Name::EMPTY)),
            _ => None,
        };
        (graph.node(self.holder).name, via)
    }
}

/// A way as a report shows it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Path {
    pub steps: Vec<Step>,
    /// How many objects are left out after them.
    pub omitted: usize,
}

impl Path {
    /// `way` must begin in an object or a root.
    pub fn new(graph: &Graph, way: &[Pointer]) -> Self {
        let (all, mut shown) = (Vec::from_iter(steps(graph, way)), Vec::new());
        for run in all.chunk_by(|a, b| a.label(graph) == b.label(graph)) {
            match run.len() {
                ..=LONGEST_SPELLED_OUT => shown.extend(run),
                repeats => shown.push(Step { repeats, ..run[0] }),
            }
        }
        let omitted = shown.drain(shown.len().min(MOST_STEPS)..).map(|step| step.repeats).sum();
        Self { steps: shown, omitted }
    }
}

pub fn steps(graph: &Graph, way: &[Pointer]) -> impl Iterator<Item = Step> {
    let runs = way.chunk_by(|_, next| is_memory(graph, next.from));
    runs.map(|hops| Step::new(graph, hops[0], hops[hops.len() - 1]))
}

/// The way with the fewest objects that begins with one of `firsts` and ends at a goal. It costs
/// only as much as it visits.
pub fn shortest_way(
    graph: &Graph,
    firsts: impl Iterator<Item = Pointer>,
    is_goal: impl Fn(NodeId) -> bool,
    follows: impl Fn(NodeId, &Edge) -> bool,
) -> Option<Vec<Pointer>> {
    let mut found = None;
    shortest_ways(graph, firsts, is_goal, follows, |way| {
        found = Some(way);
        ControlFlow::Break(())
    });
    found
}

/// Shows `arrive` such a way to each goal, the shortest first.
pub fn shortest_ways(
    graph: &Graph,
    firsts: impl Iterator<Item = Pointer>,
    is_goal: impl Fn(NodeId) -> bool,
    follows: impl Fn(NodeId, &Edge) -> bool,
    mut arrive: impl FnMut(Vec<Pointer>) -> ControlFlow<()>,
) {
    // The pointer by which each node was reached, and whether that was the first of its way.
    let mut reached_by = HashMap::default();
    let mut pending = VecDeque::from_iter(firsts.map(|first| (first, true)));
    while let Some(arrival @ (pointer, _)) = pending.pop_front() {
        let node = pointer.edge(graph).to;
        let Entry::Vacant(entry) = reached_by.entry(node) else { continue };
        entry.insert(arrival);
        if is_goal(node) {
            let before = |&(hop, is_first): &(Pointer, bool)| {
                reached_by.get(&hop.from).copied().filter(|_| !is_first)
            };
            let mut way =
                Vec::from_iter(std::iter::successors(Some(arrival), before).map(|it| it.0));
            way.reverse();
            if arrive(way).is_break() {
                return;
            }
        }
        for (next, _) in Pointer::all_of(graph, node).filter(|it| follows(node, it.1)) {
            match is_memory(graph, node) {
                true => pending.push_front((next, false)),
                false => pending.push_back((next, false)),
            }
        }
    }
}
