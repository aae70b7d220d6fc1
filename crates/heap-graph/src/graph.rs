//! A finished graph.

use crate::grouped::Grouped;
use crate::model::{
    Allocations, Edge, LedgerLine, Node, NodeId, NodeKind, Ownership, RootKind, Tally,
};
use crate::names::{Name, Names};
use crate::stacks::{StackId, Stacks};

/// Roots are nodes too, of kind [`crate::NodeKind::Root`].
#[derive(Clone, Debug, PartialEq)]
pub struct Graph {
    pub(crate) nodes: Vec<Node>,
    pub(crate) edges: Grouped<Edge>,
    pub(crate) ledgers: Grouped<LedgerLine>,
    pub names: Names,
    pub stacks: Stacks,
    pub tallies: Vec<Tally>,
    /// In a snapshot, all the blocks of plain memory, whichever nodes they have become part of.
    pub memory: Vec<Allocations>,
}

impl Graph {
    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    pub fn edge_count(&self) -> usize {
        self.edges.items.len()
    }

    pub fn ids(&self) -> impl DoubleEndedIterator<Item = NodeId> + Clone + use<> {
        (0..self.nodes.len() as u32).map(NodeId)
    }

    pub fn roots(&self) -> impl Iterator<Item = NodeId> {
        self.ids().filter(|&id| self.node(id).kind.is_root())
    }

    pub(crate) fn is_pool(&self, id: NodeId) -> bool {
        self.node(id).kind == NodeKind::Root(RootKind::Pool)
    }

    pub fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id.index()]
    }

    pub fn node_mut(&mut self, id: NodeId) -> &mut Node {
        &mut self.nodes[id.index()]
    }

    /// In the order in which they were added.
    pub fn edges(&self, from: NodeId) -> &[Edge] {
        self.edges.of(from)
    }

    /// For settling ownership once every pointer is known.
    pub fn edges_mut(&mut self, from: NodeId) -> &mut [Edge] {
        self.edges.of_mut(from)
    }

    pub fn ledger(&self, id: NodeId) -> &[LedgerLine] {
        self.ledgers.of(id)
    }

    pub fn text(&self, name: Name) -> &str {
        self.names.text(name)
    }

    /// Replaces the producer's own stack numbers with stacks that `convert` adds to the graph.
    pub fn map_stacks(
        &mut self,
        mut convert: impl FnMut(StackId, &mut Stacks, &mut Names) -> StackId,
    ) {
        let retains = self.edges.items.iter_mut().filter_map(|edge| match &mut edge.ownership {
            Ownership::Retained(stack) | Ownership::Matched(stack) => Some(stack),
            _ => None,
        });
        let allocations = self.nodes.iter_mut().map(|node| &mut node.stack);
        let lines = self.ledgers.items.iter_mut().map(|line| &mut line.stack);
        let memory = self.memory.iter_mut().map(|blocks| &mut blocks.stack);
        for stack in allocations.chain(retains).chain(lines).chain(memory) {
            *stack = convert(*stack, &mut self.stacks, &mut self.names);
        }
    }
}
