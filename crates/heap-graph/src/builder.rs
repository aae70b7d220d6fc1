//! Making a graph.

use crate::graph::Graph;
use crate::grouped::Ungrouped;
use crate::model::{Allocations, Edge, LedgerLine, Node, NodeId, NodeKind, RootKind, Tally};
use crate::names::{Name, Names};
use crate::stacks::Stacks;

/// Takes nodes, edges and ledger lines in any order.
#[derive(Debug, Default)]
pub struct Builder {
    nodes: Vec<Node>,
    edges: Ungrouped<Edge>,
    ledgers: Ungrouped<LedgerLine>,
    pub names: Names,
    pub stacks: Stacks,
    pub tallies: Vec<Tally>,
    pub memory: Vec<Allocations>,
}

impl Builder {
    pub fn name(&mut self, text: &str) -> Name {
        self.names.intern(text)
    }

    /// Nodes are numbered from 0, in the order in which they are added.
    pub fn add_node(&mut self, node: Node) -> NodeId {
        let id = u32::try_from(self.nodes.len()).expect("a graph holds fewer than 2^32 nodes");
        self.nodes.push(node);
        NodeId(id)
    }

    pub fn add_root(&mut self, kind: RootKind, name: &str) -> NodeId {
        let name = self.name(name);
        self.add_node(Node::new(NodeKind::Root(kind), name))
    }

    pub fn add_edge(&mut self, from: NodeId, edge: Edge) {
        self.edges.push(from, edge);
    }

    pub fn add_ledger_line(&mut self, object: NodeId, line: LedgerLine) {
        self.ledgers.push(object, line);
    }

    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    pub fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id.index()]
    }

    pub fn node_mut(&mut self, id: NodeId) -> &mut Node {
        &mut self.nodes[id.index()]
    }

    /// Every node that an edge or a ledger line names must have been added by now.
    pub fn finish(self) -> Graph {
        let Builder { nodes, edges, ledgers, names, stacks, tallies, memory } = self;
        let (edges, ledgers) = (edges.group(nodes.len()), ledgers.group(nodes.len()));
        Graph { nodes, edges, ledgers, names, stacks, tallies, memory }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{EdgeName, Ownership};

    #[test]
    fn edges_added_in_any_order_keep_their_order_within_a_node() {
        let mut builder = Builder::default();
        let nodes = ["a", "b", "c", "d"].map(|name| builder.add_root(RootKind::Global, name));
        for (index, from) in [3, 0, 3, 1, 0, 3].into_iter().enumerate() {
            let name = EdgeName::Index(index as u32);
            builder.add_edge(nodes[from], Edge { to: nodes[2], name, ownership: Ownership::Never });
        }
        let graph = builder.finish();
        let names = nodes.map(|id| Vec::from_iter(graph.edges(id).iter().map(|edge| edge.name)));
        let expected = [&[1, 4][..], &[3], &[], &[0, 2, 5]];
        assert_eq!(
            names,
            expected.map(|of| Vec::from_iter(of.iter().map(|&i| EdgeName::Index(i))))
        );
    }
}
