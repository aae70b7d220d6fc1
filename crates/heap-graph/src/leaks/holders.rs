//! Why one object is alive.

use super::buffers::{Pointer, is_mapped};
use super::evidence::{Evidence, Place};
use super::lookup::Lookup;
use super::route::{Path, Router, Step};
use super::survey::Survey;
use crate::{Edge, NodeId, NodeKind, Ownership, RootKind};

#[derive(Debug, PartialEq, Eq)]
pub enum Holding {
    /// The path begins at a root.
    Root(Path),
    /// The same, but one of its pointers only possibly owns.
    Perhaps(Path),
    /// It begins at an object that nothing is seen to own.
    Lost(Path),
    /// It begins and ends at the object.
    Cycle(Path),
    /// It begins in a cycle that the object is not part of.
    BelowCycle(Path),
    /// No pointer is seen to own it.
    Nothing,
}

impl Holding {
    pub fn path(&self) -> Option<&Path> {
        use Holding::*;
        match self {
            Root(path) | Perhaps(path) | Lost(path) | Cycle(path) | BelowCycle(path) => Some(path),
            Nothing => None,
        }
    }
}

pub fn holding(survey: &Survey, router: &mut Router, object: NodeId) -> Holding {
    let graph = survey.graph;
    let mut path = |is_start: &dyn Fn(NodeId) -> bool, follows: &dyn Fn(NodeId, &Edge) -> bool| {
        let firsts =
            graph.ids().filter(|&id| is_start(id)).flat_map(|id| Pointer::all_of(graph, id));
        let firsts = firsts.filter(|(it, edge)| follows(it.from, edge)).map(|it| it.0);
        router.way(graph, firsts, |id| id == object, follows).map(|way| Path::new(graph, &way))
    };
    let is_root = |id| graph.node(id).kind.is_root();
    if survey.may_be_held[object.index()] {
        let is_held = survey.is_held[object.index()];
        let is_lasting = |id| is_root(id) && graph.node(id).kind != NodeKind::Root(RootKind::Stack);
        // Nothing says which parts of a mapping are in use, so its pointers may well be stale.
        let is_sure = |_, edge: &Edge| edge.ownership.owns() && !is_mapped(graph, edge.to);
        let may_own = |_, edge: &Edge| {
            edge.ownership.may_own() && (!is_held || survey.is_held[edge.to.index()])
        };
        let best = path(&is_lasting, &is_sure).or_else(|| path(&is_root, &is_sure));
        if let Some(path) = best.or_else(|| path(&is_root, &may_own)) {
            return if is_held { Holding::Root(path) } else { Holding::Perhaps(path) };
        }
    }
    let is_strong = |from, edge: &Edge| survey.is_strong(from, edge);
    let is_other_object = |id| id != object && graph.node(id).kind.is_counted();
    (path(&|id| id == object, &is_strong).map(Holding::Cycle))
        .or_else(|| {
            path(&|id| is_other_object(id) && survey.surplus(id) > 0, &is_strong).map(Holding::Lost)
        })
        .or_else(|| path(&is_other_object, &is_strong).map(Holding::BelowCycle))
        .unwrap_or(Holding::Nothing)
}

/// Those that own come first, and those in stacks and plain memory, which are often stale, last.
pub fn pointers_to(survey: &Survey, lookup: &mut Lookup, object: NodeId) -> Vec<(Step, Evidence)> {
    let (graph, mut steps) = (survey.graph, Vec::new());
    let all = graph.ids().flat_map(|id| Pointer::all_of(graph, id));
    for (pointer, edge) in all.filter(|(_, edge)| edge.to == object) {
        let place = Place::of(graph, lookup, &survey.buffers, pointer);
        let retains = graph.ledger(object).iter().map(|line| line.stack);
        let retains = retains.filter(|&it| edge.ownership.retain().is_none_or(|own| own == it));
        let best = retains.map(|it| place.evidence(graph, lookup, graph.node(object), it)).max();
        steps.push((survey.step(pointer), best.unwrap_or(Evidence::Nothing)));
    }
    steps.sort_by_key(|(step, _)| {
        let kind = graph.node(step.holder).kind;
        let is_named = kind.is_counted() || kind == NodeKind::Root(RootKind::Global);
        (!step.ownership.owns(), step.ownership != Ownership::Possible, !is_named)
    });
    steps
}
