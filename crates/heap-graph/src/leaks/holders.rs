//! Why one object is alive.

use super::buffers::{Pointer, is_mapped};
use super::evidence::{Evidence, Place};
use super::route::{Path, Step};
use super::search::Search;
use crate::{Edge, NodeId, NodeKind, Ownership, RootKind, StackId};

/// Where the path to an object begins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holding {
    Root,
    /// At a root, but one of its pointers only possibly owns.
    Perhaps,
    /// At the object itself.
    Cycle,
    /// At an object that nothing is seen to own.
    Lost,
    /// In a cycle that the object is not part of.
    BelowCycle,
}

impl Search<'_> {
    /// Absent if no pointer is seen to own it.
    pub fn holding(&self, object: NodeId) -> Option<(Holding, Path)> {
        let (graph, is_held) = (self.graph, self.is_held[object.index()]);
        let path = |holding,
                    is_start: &dyn Fn(NodeId) -> bool,
                    follows: &dyn Fn(NodeId, &Edge) -> bool| {
            let way =
                self.way(graph.ids().filter(|&id| is_start(id)), |id| id == object, follows)?;
            Some((holding, Path::new(graph, &way)))
        };
        let is_root = |id| graph.node(id).kind.is_root();
        let is_lasting = |id| is_root(id) && graph.node(id).kind != NodeKind::Root(RootKind::Stack);
        let is_other = |id| id != object && graph.node(id).kind.is_counted();
        // Nothing says which parts of a mapping are in use, so its pointers may well be stale.
        let is_sure = |_, edge: &Edge| edge.ownership.owns() && !is_mapped(graph, edge.to);
        let may_own = |_, edge: &Edge| {
            edge.ownership.may_own() && (!is_held || self.is_held[edge.to.index()])
        };
        let is_strong = |from, edge: &Edge| self.is_strong(from, edge);
        path(Holding::Root, &is_lasting, &is_sure)
            .or_else(|| path(Holding::Root, &is_root, &is_sure))
            .or_else(|| {
                path(if is_held { Holding::Root } else { Holding::Perhaps }, &is_root, &may_own)
            })
            .or_else(|| path(Holding::Cycle, &|id| id == object, &is_strong))
            .or_else(|| path(Holding::Lost, &|id| is_other(id) && self.surplus(id) > 0, &is_strong))
            .or_else(|| path(Holding::BelowCycle, &is_other, &is_strong))
    }

    /// Each with the best evidence that one of the object's retains is its own. Those that own come
    /// first, and those in stacks, which are often stale, last.
    pub fn pointers_to(&self, object: NodeId) -> Vec<(Step, Evidence)> {
        let mut steps = Vec::new();
        for (pointer, edge) in Pointer::all(self.graph).filter(|(_, edge)| edge.to == object) {
            let place = Place::of(&self.lookup, &self.buffers, pointer);
            let retains = self.graph.ledger(object).iter().map(|line| line.stack);
            let retains = retains.filter(|&it| edge.ownership.retain().is_none_or(|own| own == it));
            let best = retains.map(|it| self.lookup.evidence(place, object, it)).max();
            steps.push((self.step(pointer), best.unwrap_or(Evidence::Nothing)));
        }
        steps.sort_by_key(|(step, _)| {
            let is_stack = self.graph.node(step.holder).kind == NodeKind::Root(RootKind::Stack);
            (!step.ownership.owns(), step.ownership != Ownership::Possible, is_stack)
        });
        steps
    }

    /// Whether one of the object's retains at that stack has no proven or matched pointer.
    pub fn is_unmatched(&self, object: NodeId, retain: StackId) -> bool {
        self.unmatched.of(object).iter().any(|it| it.stack == retain)
    }
}
