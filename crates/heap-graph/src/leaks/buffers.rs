//! Which object each block of plain memory belongs to. Memory has no count, so it goes to the
//! nearest object that leads to it.

use super::lookup::Lookup;
use crate::{Edge, Graph, NodeId, NodeKind, Ownership, RootKind};
use std::collections::VecDeque;

/// The name of a memory node that is a mapping. Nothing says which parts of it are in use.
pub const MAPPED: &str = "mapped memory";

/// An edge, by its place among its holder's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Pointer {
    pub from: NodeId,
    pub index: u32,
}

impl Pointer {
    pub fn all_of(graph: &Graph, from: NodeId) -> impl Iterator<Item = (Self, &Edge)> {
        (0..).map(move |index| Self { from, index }).zip(graph.edges(from))
    }

    pub fn all(graph: &Graph) -> impl Iterator<Item = (Self, &Edge)> {
        graph.ids().flat_map(|id| Self::all_of(graph, id))
    }

    pub fn set(self, graph: &mut Graph, ownership: Ownership) {
        graph.edges_mut(self.from)[self.index as usize].ownership = ownership;
    }

    pub fn edge(self, graph: &Graph) -> &Edge {
        &graph.edges(self.from)[self.index as usize]
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Buffer {
    /// The pointer with which the way here begins: in an object, or failing that in a root.
    pub entry: Option<Pointer>,
    /// It is the storage of one of the platform's collections, and so nobody else's.
    pub is_storage: bool,
}

pub struct Buffers {
    /// The first node that is memory. In a process's graph, the objects all come before it.
    first: usize,
    /// By node, from there on. Those that are not memory have no entry.
    all: Vec<Buffer>,
}

impl Buffers {
    pub fn find(lookup: &Lookup) -> Self {
        let graph = lookup.graph;
        let first = graph.ids().take_while(|&id| !is_memory(graph, id)).count();
        let mut buffers = Self { first, all: vec![Buffer::default(); graph.node_count() - first] };
        let entries = |is_wanted: fn(NodeKind) -> bool| {
            let holders = graph.ids().filter(move |&id| is_wanted(graph.node(id).kind));
            let pointers = holders.flat_map(|id| Pointer::all_of(graph, id));
            pointers.filter(|(_, edge)| leads_to_memory(graph, edge)).map(|it| (it.0, u32::MAX))
        };
        let collections = entries(NodeKind::is_counted).filter_map(|(entry, _)| {
            let collection = lookup.collection(entry.from)?;
            lookup.class(entry.from).module.is_platform().then_some((entry, collection.depth))
        });
        buffers.spread(graph, collections, true);
        buffers.spread(graph, entries(NodeKind::is_counted), false);
        buffers.spread(graph, entries(NodeKind::is_root), false);
        buffers
    }

    /// Goes breadth first from each entry, through as many blocks as its number allows.
    fn spread(
        &mut self,
        graph: &Graph,
        entries: impl Iterator<Item = (Pointer, u32)>,
        is_storage: bool,
    ) {
        let mut pending = VecDeque::from_iter(entries.map(|(it, n)| (it, it.edge(graph).to, n)));
        while let Some((entry, node, depth)) = pending.pop_front() {
            let buffer = &mut self.all[node.index() - self.first];
            // An object that uses the buffer of one of its parts, as an invocation does, fills it.
            let is_part = |known: Pointer| {
                const MOST_IVARS: usize = 32;
                let mut ivars = graph.edges(entry.from).iter().take(MOST_IVARS);
                graph.node(entry.from).kind.is_counted()
                    && entry.edge(graph).to == node
                    && ivars.any(|edge| edge.to == known.from)
            };
            if buffer.is_storage || !buffer.entry.is_none_or(is_part) {
                continue;
            }
            *buffer = Buffer { entry: Some(entry), is_storage };
            if depth > 1 && !is_mapped(graph, node) {
                let onward = graph.edges(node).iter().filter(|edge| leads_to_memory(graph, edge));
                pending.extend(onward.map(|edge| (entry, edge.to, depth - 1)));
            }
        }
    }

    pub fn of(&self, node: NodeId) -> Buffer {
        node.index().checked_sub(self.first).map_or(Buffer::default(), |at| self.all[at])
    }

    /// The object or root on whose behalf `node` holds its pointers, which may be the node itself.
    pub fn holder(&self, node: NodeId) -> NodeId {
        self.of(node).entry.map_or(node, |entry| entry.from)
    }

    /// A pointer into an object's buffer does not keep the object's references alive if it lies
    /// outside the collection whose storage that is. On a stack it may be stale.
    pub fn weaken_outside_pointers(&self, graph: &mut Graph) {
        for from in graph.ids() {
            let is_stack = graph.node(from).kind == NodeKind::Root(RootKind::Stack);
            for index in 0..graph.edges(from).len() {
                let Buffer { entry, is_storage } = self.of(graph.edges(from)[index].to);
                let Some(entry) = entry.filter(|it| it.from != self.holder(from)) else { continue };
                if is_storage {
                    graph.edges_mut(from)[index].ownership = Ownership::Unknown;
                } else if is_stack && graph.node(entry.from).kind.is_counted() {
                    graph.edges_mut(from)[index].ownership = Ownership::Possible;
                }
            }
        }
    }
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
