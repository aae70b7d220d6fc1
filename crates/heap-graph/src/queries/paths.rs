//! The shortest owning path from a root to each node.

use crate::graph::Graph;
use crate::model::{EdgeName, NodeId, NodeKind, RootKind};

pub struct Paths {
    /// The nodes that are reached, each after its holder.
    pub order: Vec<NodeId>,
    /// The last step to each node. A root has none.
    steps: Vec<Option<(NodeId, EdgeName)>>,
}

/// A local variable that points to a cache is not what keeps the cache, so roots take turns.
fn turn(kind: NodeKind) -> u8 {
    match kind {
        // These also lead to the runtime's scratch memory, whose pointers may be stale.
        NodeKind::Root(RootKind::ThreadLocal) => 1,
        NodeKind::Root(RootKind::Pool) => 2,
        NodeKind::Root(RootKind::Stack) => 3,
        NodeKind::Root(RootKind::Unowned) => 4,
        _ => 0,
    }
}

impl Paths {
    pub fn new(graph: &Graph) -> Paths {
        let mut roots: Vec<_> = graph.roots().map(|id| (turn(graph.node(id).kind), id)).collect();
        roots.sort_unstable();
        let mut is_reached = vec![false; graph.node_count()];
        roots.iter().for_each(|(_, root)| is_reached[root.index()] = true);
        let (mut order, mut steps) = (Vec::new(), vec![None; graph.node_count()]);
        let mut done = 0;
        for roots in roots.chunk_by(|a, b| a.0 == b.0) {
            order.extend(roots.iter().map(|&(_, root)| root));
            while let Some(&holder) = order.get(done) {
                for edge in graph.owning_edges(holder) {
                    if !std::mem::replace(&mut is_reached[edge.to.index()], true) {
                        steps[edge.to.index()] = Some((holder, edge.name));
                        order.push(edge.to);
                    }
                }
                done += 1;
            }
        }
        Paths { order, steps }
    }

    pub fn last_step(&self, to: NodeId) -> Option<(NodeId, EdgeName)> {
        self.steps[to.index()]
    }
}
