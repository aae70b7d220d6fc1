//! Retained sizes: what would be freed with a node.

use crate::dominators::Dominators;
use crate::graph::Graph;
use crate::model::NodeId;
use crate::paths::Paths;

pub struct Retained {
    dominators: Dominators,
    sizes: Vec<u64>,
}

impl Retained {
    pub fn new(graph: &Graph) -> Retained {
        let paths = &Paths::new(graph);
        let owned = |from| {
            graph.edges(from).iter().filter(move |edge| paths.holds(from, edge)).map(|edge| edge.to)
        };
        let dominators = Dominators::new(graph.node_count(), graph.roots(), owned);
        let mut sizes: Vec<_> = graph.nodes.iter().map(|node| node.size).collect();
        for (id, dominator) in dominators.iter().rev() {
            if let Some(dominator) = dominator {
                sizes[dominator.index()] += sizes[id.index()];
            }
        }
        Retained { dominators, sizes }
    }

    /// The node's own size, and that of each node that is held only through it.
    pub fn size(&self, id: NodeId) -> u64 {
        self.sizes[id.index()]
    }

    /// The retained size of each group of nodes. A member that another one retains, as in a list,
    /// counts only once.
    pub fn of_groups(
        &self,
        group_count: usize,
        group_of: impl Fn(NodeId) -> Option<usize>,
    ) -> Vec<u64> {
        const NONE: u32 = u32::MAX;
        // The tree of dominators, as linked lists of siblings.
        let (mut first, mut next) = (vec![NONE; self.sizes.len()], vec![NONE; self.sizes.len()]);
        let mut top = NONE;
        for (id, dominator) in self.dominators.iter() {
            let list = dominator.map_or(&mut top, |dominator| &mut first[dominator.index()]);
            next[id.index()] = std::mem::replace(list, id.0);
        }
        let (mut totals, mut open_members) = (vec![0; group_count], vec![0u32; group_count]);
        let (mut path, mut current) = (Vec::new(), top);
        loop {
            if current != NONE {
                let id = NodeId(current);
                if let Some(group) = group_of(id) {
                    totals[group] += if open_members[group] == 0 { self.size(id) } else { 0 };
                    open_members[group] += 1;
                }
                path.push(id);
                current = first[id.index()];
            } else if let Some(done) = path.pop() {
                group_of(done).inspect(|&group| open_members[group] -= 1);
                current = next[done.index()];
            } else {
                return totals;
            }
        }
    }
}
