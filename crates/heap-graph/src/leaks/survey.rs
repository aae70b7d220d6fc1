//! A settled graph, with what each kind of verdict needs to know of it.

use super::components::flood;
use super::fit::Judge;
use super::keepers::{Keepers, Pointer, is_memory, is_proven};
use super::program::Module;
use super::route::Path;
use crate::{Edge, Graph, Name, NodeId, NodeKind};
use foldhash::HashMap;

/// How many objects of one class something keeps alive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Held {
    /// One of them.
    pub example: NodeId,
    pub count: u64,
    pub bytes: u64,
}

#[derive(Debug, Default)]
pub struct Holdings(HashMap<Name, Held>);

impl Holdings {
    pub fn add(&mut self, graph: &Graph, id: NodeId) {
        let node = graph.node(id);
        if matches!(node.kind, NodeKind::Object | NodeKind::Block) {
            let held = self.0.entry(node.name).or_insert(Held { example: id, count: 0, bytes: 0 });
            (held.count, held.bytes) = (held.count + 1, held.bytes + node.size);
        }
    }

    /// The most numerous first.
    pub fn into_list(self) -> Vec<Held> {
        let mut list: Vec<_> = self.0.into_values().collect();
        list.sort_unstable_by_key(|held| (u64::MAX - held.count, held.example));
        list
    }
}

/// Whether it is a dead object that `NSZombieEnabled` has kept. Its count may be any.
pub fn is_zombie(graph: &Graph, id: NodeId) -> bool {
    graph.text(graph.node(id).name) == "NSZombie"
}

pub struct Survey<'a> {
    pub graph: &'a Graph,
    pub keepers: Keepers,
    /// Objects with lower serials were inherited from a parent process, which answers for them.
    pub first_own: u64,
    /// How many pointers are proved to own each node.
    proven: Vec<u32>,
    /// Whether a root may own the node, directly or not.
    pub is_held: Vec<bool>,
}

impl<'a> Survey<'a> {
    pub fn new(graph: &'a Graph, keepers: Keepers, first_own: u64) -> Self {
        let mut proven = vec![0; graph.node_count()];
        let edges = graph.ids().flat_map(|id| graph.edges(id));
        edges
            .filter(|edge| is_proven(edge.ownership))
            .for_each(|edge| proven[edge.to.index()] += 1);
        let mut survey = Self { graph, keepers, first_own, proven, is_held: Vec::new() };
        let mut is_held = vec![false; graph.node_count()];
        flood(graph, &mut is_held, survey.sources(), |_, edge| edge.ownership.owns(), |_| {});
        survey.is_held = is_held;
        survey
    }

    /// The roots, the zombies, and the inherited objects that something unseen may hold.
    pub fn sources(&self) -> impl Iterator<Item = NodeId> {
        self.graph.ids().filter(|&id| {
            self.graph.node(id).kind.is_root()
                || is_zombie(self.graph, id)
                || !self.is_own(id) && !self.is_explained(id)
        })
    }

    pub fn is_own(&self, id: NodeId) -> bool {
        let node = self.graph.node(id);
        node.kind.is_counted() && node.serial >= self.first_own
    }

    /// Whether the pointers that are proved to own it make up exactly its count.
    pub fn is_explained(&self, id: NodeId) -> bool {
        let node = self.graph.node(id);
        !node.kind.is_counted() || node.retain_count == self.proven[id.index()]
    }

    /// How many of its references no pointer is proved to hold.
    pub fn surplus(&self, id: NodeId) -> u32 {
        self.graph.node(id).retain_count.saturating_sub(self.proven[id.index()])
    }

    /// Whether the edge is proved to own an object, or leads on into its holder's own memory.
    pub fn binds(&self, from: NodeId, edge: &Edge) -> bool {
        match is_memory(self.graph, edge.to) {
            true => {
                edge.ownership.owns() && self.keepers.holder(edge.to) == self.keepers.holder(from)
            }
            false => is_proven(edge.ownership),
        }
    }

    /// Whether a component of the edges that bind is a cycle, and one that this process answers for.
    pub fn is_cycle(&self, nodes: &[NodeId]) -> bool {
        let is_loop = |edge: &Edge| edge.to == nodes[0] && self.binds(nodes[0], edge);
        (nodes.len() > 1 || self.graph.edges(nodes[0]).iter().any(is_loop))
            && nodes.iter().any(|&node| self.is_own(node))
    }

    pub fn is_of_own_class(&self, judge: &mut Judge, id: NodeId) -> bool {
        let node = self.graph.node(id);
        node.kind == NodeKind::Object && judge.class(self.graph, node.name).module == Module::Own
    }

    /// A cycle as a path that begins with its oldest object, and not with a block or a collection.
    pub fn path_round(&self, judge: &mut Judge, cycle: &mut [Pointer]) -> Path {
        let start = (0..cycle.len()).min_by_key(|&step| self.rank(judge, cycle[step].from));
        cycle.rotate_left(start.unwrap_or_default());
        Path::new(self.graph, cycle)
    }

    /// Lower for a node that makes a better beginning.
    pub fn rank(&self, judge: &mut Judge, id: NodeId) -> (u8, u64) {
        let node = self.graph.node(id);
        let grade = match node.kind {
            NodeKind::Object => {
                let is_internal = self.graph.text(node.name).starts_with("GS");
                let class = judge.class(self.graph, node.name);
                u8::from(
                    class.collection().is_some() && (is_internal || class.module != Module::Own),
                )
            }
            NodeKind::Block => 1,
            NodeKind::Cell => 2,
            _ => 3,
        };
        (grade, node.serial)
    }
}
