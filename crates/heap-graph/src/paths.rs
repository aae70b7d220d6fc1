//! The shortest owning path from a root to each node.

use crate::graph::Graph;
use crate::model::{Edge, EdgeName, NodeId, NodeKind, Ownership, RootKind};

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
        let mut paths = Paths { order: Vec::new(), steps: vec![None; graph.node_count()] };
        for roots in roots.chunk_by(|a, b| a.0 == b.0) {
            let first = paths.order.len();
            paths.order.extend(roots.iter().map(|&(_, root)| root));
            paths.spread(graph, first);
        }
        // A pointer that only possibly owns is followed if nothing else leads to its target.
        let mut done = 0;
        while done < paths.order.len() {
            let first = paths.order.len();
            (done..first).for_each(|at| paths.follow(graph, at, Ownership::may_own));
            paths.spread(graph, first);
            done = first;
        }
        paths
    }

    /// Goes on along owning edges from the nodes of `order` that come from `next` on.
    fn spread(&mut self, graph: &Graph, mut next: usize) {
        while next < self.order.len() {
            self.follow(graph, next, Ownership::owns);
            next += 1;
        }
    }

    fn follow(&mut self, graph: &Graph, at: usize, follows: fn(Ownership) -> bool) {
        let holder = self.order[at];
        for edge in graph.edges(holder).iter().filter(|edge| follows(edge.ownership)) {
            let step = &mut self.steps[edge.to.index()];
            if step.is_none() && !graph.node(edge.to).kind.is_root() {
                *step = Some((holder, edge.name));
                self.order.push(edge.to);
            }
        }
    }

    pub fn last_step(&self, to: NodeId) -> Option<(NodeId, EdgeName)> {
        self.steps[to.index()]
    }

    /// Whether the edge counts for retained sizes: it owns, or a path needs it.
    pub fn holds(&self, from: NodeId, edge: &Edge) -> bool {
        edge.ownership.owns()
            || edge.ownership.may_own() && self.last_step(edge.to) == Some((from, edge.name))
    }
}
