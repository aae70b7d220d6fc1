//! Why one object is alive.

use super::buffers::{Pointer, is_mapped};
use super::evidence::{Evidence, Place};
use super::route::{self, Path, Step};
use super::search::Search;
use crate::{Edge, NodeId, NodeKind, Ownership, RootKind, StackId};
use foldhash::{HashMap, HashSet};
use std::ops::ControlFlow;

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
    /// The path to each of `objects`, except those that no pointer is seen to own. Each kind of path
    /// takes one walk of the heap for all of them.
    pub fn holdings_of(&self, objects: &[NodeId]) -> HashMap<NodeId, (Holding, Path)> {
        let (graph, mut found) = (self.graph, HashMap::default());
        let is_root = |id| graph.node(id).kind.is_root();
        let is_lasting = |id| is_root(id) && graph.node(id).kind != NodeKind::Root(RootKind::Stack);
        let is_counted = |id| graph.node(id).kind.is_counted();
        // Nothing says which parts of a mapping are in use, so its pointers may well be stale.
        let is_sure = |_, edge: &Edge| edge.ownership.owns() && !is_mapped(graph, edge.to);
        let may_own = |_, edge: &Edge| edge.ownership.may_own();
        let stays_held = |from, edge: &Edge| may_own(from, edge) && self.is_held[edge.to.index()];
        let is_strong = |from, edge: &Edge| self.is_strong(from, edge);

        self.find_paths(objects, Holding::Root, &is_lasting, &is_sure, &mut found);
        self.find_paths(objects, Holding::Root, &is_root, &is_sure, &mut found);
        let (held, others): (Vec<_>, Vec<_>) =
            objects.iter().partition(|id| self.is_held[id.index()]);
        self.find_paths(&held, Holding::Root, &is_root, &stays_held, &mut found);
        self.find_paths(&others, Holding::Perhaps, &is_root, &may_own, &mut found);
        for &object in objects {
            if !found.contains_key(&object)
                && let Some(way) = self.way(object, |id| id == object, is_strong)
            {
                found.insert(object, (Holding::Cycle, Path::new(graph, &way)));
            }
        }
        let is_lost = |id| is_counted(id) && self.surplus(id) > 0;
        self.find_paths(objects, Holding::Lost, &is_lost, &is_strong, &mut found);
        self.find_paths(objects, Holding::BelowCycle, &is_counted, &is_strong, &mut found);
        found
    }

    /// Adds to `found` for the objects that it lacks.
    fn find_paths(
        &self,
        objects: &[NodeId],
        holding: Holding,
        is_start: &dyn Fn(NodeId) -> bool,
        follows: &dyn Fn(NodeId, &Edge) -> bool,
        found: &mut HashMap<NodeId, (Holding, Path)>,
    ) {
        let goals = HashSet::from_iter(objects.iter().filter(|id| !found.contains_key(id)));
        if goals.is_empty() {
            return;
        }
        let (graph, all) = (self.graph, found.len() + goals.len());
        let firsts = self.firsts(graph.ids().filter(|&id| is_start(id)), follows);
        route::shortest_ways(
            graph,
            firsts,
            |id| goals.contains(&id),
            follows,
            |way| {
                found.insert(way[way.len() - 1].edge(graph).to, (holding, Path::new(graph, &way)));
                if found.len() < all { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            },
        );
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
