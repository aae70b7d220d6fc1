//! Whose each piece of plain memory is. It has no count, so that goes by who leads to it first.

use super::fit::Judge;
use super::program::Module;
use crate::{Edge, Graph, NodeId, NodeKind, Ownership, RootKind};
use std::collections::VecDeque;

/// The name of a memory node whose parts are not known: a mapping, or what is left of one. It may
/// hold anything, freed memory too.
pub const MAPPED: &str = "mapped memory";

/// An edge, by its place among its holder's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Pointer {
    pub from: NodeId,
    pub index: u32,
}

impl Pointer {
    pub fn all_of(graph: &Graph, from: NodeId) -> impl Iterator<Item = (Self, &Edge)> {
        (0..).map(move |index| Self { from, index }).zip(graph.edges(from))
    }

    pub fn edge(self, graph: &Graph) -> &Edge {
        &graph.edges(self.from)[self.index as usize]
    }

    pub fn set(self, graph: &mut Graph, ownership: Ownership) {
        graph.edges_mut(self.from)[self.index as usize].ownership = ownership;
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Keeping {
    /// The pointer, in an object or a block, with which the way here begins.
    pub keeper: Option<Pointer>,
    /// The same for a way from a global or a thread-local, through blocks from `malloc` alone.
    pub variable: Option<Pointer>,
    /// Someone beside the keeper leads here.
    pub is_shared: bool,
    /// It is a part of one of the platform's collections, so any other pointer to it is stale.
    is_private: bool,
}

pub struct Keepers {
    /// The lowest memory node.
    first: usize,
    of: Vec<Keeping>,
}

impl Keepers {
    pub fn find(graph: &Graph, judge: &mut Judge) -> Self {
        let first = graph.ids().position(|id| is_memory(graph, id)).unwrap_or(graph.node_count());
        let mut keepers = Self { first, of: vec![Keeping::default(); graph.node_count() - first] };
        let into_memory = |from| {
            let pointers = Pointer::all_of(graph, from);
            pointers.filter(|(_, edge)| leads_to_memory(graph, edge)).map(|(pointer, _)| pointer)
        };
        let from_objects =
            || graph.ids().filter(|&id| graph.node(id).kind.is_counted()).flat_map(into_memory);
        let parts = from_objects().filter_map(|pointer| {
            let class = judge.class(graph, graph.node(pointer.from).name);
            let collection = class.collection().filter(|_| class.module != Module::Own)?;
            Some((pointer, collection.depth))
        });
        keepers.spread(graph, parts, |keeping, start, to| {
            let is_new = keeping.keeper.is_none() && !is_mapped(graph, to);
            if is_new {
                (keeping.keeper, keeping.is_private) = (Some(start), true);
            }
            is_new
        });
        keepers.spread_from_objects(graph, from_objects());

        let is_variable = |id: &NodeId| {
            matches!(graph.node(*id).kind, NodeKind::Root(RootKind::Global | RootKind::ThreadLocal))
        };
        let from_variables = graph.roots().filter(is_variable).flat_map(into_memory);
        keepers.spread(graph, from_variables.map(unlimited), |keeping, start, to| {
            let is_new = !keeping.is_private && keeping.variable.is_none();
            keeping.variable = keeping.variable.or(is_new.then_some(start));
            is_new && !is_mapped(graph, to)
        });
        keepers
    }

    /// Gives each block to the nearest object, and marks what else leads to it.
    fn spread_from_objects(&mut self, graph: &Graph, starts: impl Iterator<Item = Pointer>) {
        let mut is_seen = vec![false; self.of.len()];
        let first = self.first;
        self.spread(graph, starts.map(unlimited), |keeping, start, to| {
            let is_keeper = keeping.keeper.is_none_or(|keeper| keeper.from == start.from);
            if !is_keeper {
                // An object that uses its part's buffer, as an invocation does, is who fills it.
                const MOST_IVARS: usize = 32;
                let is_part = |edge: &Edge| keeping.keeper.is_some_and(|it| it.from == edge.to);
                let mut ivars = graph.edges(start.from).iter().take(MOST_IVARS);
                if !keeping.is_private && start.edge(graph).to == to && ivars.any(is_part) {
                    keeping.keeper = Some(start);
                }
                return !keeping.is_private && !std::mem::replace(&mut keeping.is_shared, true);
            }
            let is_new = !std::mem::replace(&mut is_seen[to.index() - first], true);
            keeping.keeper.get_or_insert(start);
            is_new && !is_mapped(graph, to)
        });
    }

    /// Goes breadth first through plain memory, as far as each start's depth and `enter` allow.
    fn spread(
        &mut self,
        graph: &Graph,
        starts: impl Iterator<Item = (Pointer, u32)>,
        mut enter: impl FnMut(&mut Keeping, Pointer, NodeId) -> bool,
    ) {
        let mut pending = VecDeque::new();
        let mut arrive = |pending: &mut VecDeque<_>, start, to: NodeId, depth: u32| {
            if enter(&mut self.of[to.index() - self.first], start, to) && depth > 1 {
                pending.push_back((start, to, depth - 1));
            }
        };
        for (start, depth) in starts {
            arrive(&mut pending, start, start.edge(graph).to, depth);
        }
        while let Some((start, node, depth)) = pending.pop_front() {
            for edge in graph.edges(node).iter().filter(|edge| leads_to_memory(graph, edge)) {
                arrive(&mut pending, start, edge.to, depth);
            }
        }
    }

    /// Nothing is known of a node that is not memory.
    pub fn of(&self, node: NodeId) -> Keeping {
        node.index().checked_sub(self.first).map(|index| self.of[index]).unwrap_or_default()
    }

    /// The object on whose behalf `node` holds its pointers, which may be the node itself.
    pub fn holder(&self, node: NodeId) -> NodeId {
        self.of(node).keeper.map_or(node, |keeper| keeper.from)
    }

    /// Whether the memory is a collection's element rather than its part, or is someone else's too.
    pub fn is_open(&self, graph: &Graph, judge: &mut Judge, memory: NodeId) -> bool {
        let Keeping { keeper, variable, is_shared, is_private } = self.of(memory);
        let is_element = keeper.is_none_or(|keeper| {
            judge.class(graph, graph.node(keeper.from).name).collection().is_some()
        });
        !is_private && (is_element || is_shared || variable.is_some() || is_mapped(graph, memory))
    }

    /// Takes the ownership from pointers that are probably stale: those to another's private
    /// memory, and those from a mapping to memory in which an object has put references.
    pub fn cut_stale_pointers(&self, graph: &mut Graph) {
        let mut is_filled = vec![false; self.of.len()];
        for memory in graph.ids().filter(|&id| is_memory(graph, id)) {
            if graph.edges(memory).iter().any(|edge| is_proven(edge.ownership)) {
                is_filled[memory.index() - self.first] = true;
            }
        }
        for from in graph.ids() {
            let (holder, is_uncharted) = (self.holder(from), is_mapped(graph, from));
            for edge in graph.edges_mut(from) {
                let Keeping { keeper: Some(keeper), is_private, .. } = self.of(edge.to) else {
                    continue;
                };
                let is_stale =
                    is_private || is_uncharted && is_filled[edge.to.index() - self.first];
                if is_stale && (keeper.from != holder || is_uncharted) {
                    edge.ownership = Ownership::Unknown;
                }
            }
        }
    }
}

fn unlimited(start: Pointer) -> (Pointer, u32) {
    (start, u32::MAX)
}

pub fn is_proven(ownership: Ownership) -> bool {
    matches!(ownership, Ownership::Declared | Ownership::Retained(_))
}

pub fn is_memory(graph: &Graph, node: NodeId) -> bool {
    graph.node(node).kind == NodeKind::Memory
}

pub fn is_mapped(graph: &Graph, node: NodeId) -> bool {
    is_memory(graph, node) && graph.text(graph.node(node).name) == MAPPED
}

fn leads_to_memory(graph: &Graph, edge: &Edge) -> bool {
    edge.ownership.owns() && is_memory(graph, edge.to)
}
