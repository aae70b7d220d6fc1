//! Why one object is alive.

use super::keepers::{Pointer, is_mapped, is_memory, is_proven};
use super::route::{self, Path, Router, Step};
use super::survey::Survey;
use crate::{Edge, NodeId, NodeKind, Ownership, RootKind};

#[derive(Debug, PartialEq, Eq)]
pub enum Holding {
    /// The path begins at a root.
    Root(Path),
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
        match self {
            Self::Root(path) | Self::Lost(path) | Self::Cycle(path) | Self::BelowCycle(path) => {
                Some(path)
            }
            Self::Nothing => None,
        }
    }
}

pub fn explain(survey: &Survey, router: &mut Router, object: NodeId) -> Holding {
    let graph = survey.graph;
    let mut path = |is_start: &dyn Fn(NodeId) -> bool, follows: &dyn Fn(NodeId, &Edge) -> bool| {
        let firsts =
            graph.ids().filter(|&id| is_start(id)).flat_map(|id| Pointer::all_of(graph, id));
        let firsts = firsts.filter(|(it, edge)| follows(it.from, edge)).map(|it| it.0);
        router.way(graph, firsts, object, follows).map(|way| Path::new(graph, &way))
    };
    let owns = |_, edge: &Edge| edge.ownership.owns();
    // A root's own pointer can seldom be proved to own.
    let is_sure = |from, edge: &Edge| {
        is_proven(edge.ownership)
            || owns(from, edge)
                && (is_memory(graph, edge.to)
                    || !graph.node(survey.keepers.holder(from)).kind.is_counted())
    };
    // Nothing says which parts of a mapping are in use, so its pointers are the likeliest to be stale.
    let is_surest = |from, edge: &Edge| is_sure(from, edge) && !is_mapped(graph, edge.to);
    let is_root = |id| graph.node(id).kind.is_root();
    let is_lasting = |id| is_root(id) && graph.node(id).kind != NodeKind::Root(RootKind::Stack);
    let is_other_object = |id| id != object && graph.node(id).kind.is_counted();
    if survey.is_held[object.index()]
        && let Some(path) = path(&is_lasting, &is_surest)
            .or_else(|| path(&is_lasting, &is_sure))
            .or_else(|| path(&is_root, &is_sure))
            .or_else(|| path(&is_root, &owns))
    {
        return Holding::Root(path);
    }
    let binds = |from, edge: &Edge| survey.binds(from, edge);
    (path(&|id| id == object, &binds).map(Holding::Cycle))
        .or_else(|| {
            path(&|id| is_other_object(id) && survey.surplus(id) > 0, &binds).map(Holding::Lost)
        })
        .or_else(|| path(&is_other_object, &binds).map(Holding::BelowCycle))
        .unwrap_or(Holding::Nothing)
}

/// Every pointer to the object, as a step from the object or the root that it lies in. Those that
/// own come first, and those in stacks and plain memory, which are often stale, come last.
pub fn pointers_to(survey: &Survey, object: NodeId) -> Vec<Step> {
    let graph = survey.graph;
    let all = graph.ids().flat_map(|id| Pointer::all_of(graph, id));
    let step = |(pointer, _): (Pointer, &Edge)| {
        let keeping = survey.keepers.of(pointer.from);
        let way = Vec::from_iter(keeping.keeper.or(keeping.variable).into_iter().chain([pointer]));
        route::steps(graph, &way).next()
    };
    let mut steps: Vec<_> = all.filter(|(_, edge)| edge.to == object).filter_map(step).collect();
    steps.sort_by_key(|step| {
        let kind = graph.node(step.holder).kind;
        let is_named = kind.is_counted() || kind == NodeKind::Root(RootKind::Global);
        (!is_proven(step.ownership), !is_named, step.ownership != Ownership::Likely)
    });
    steps
}
