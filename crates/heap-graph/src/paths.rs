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
        NodeKind::Root(RootKind::Stack) => 2,
        NodeKind::Root(RootKind::Unowned) => 3,
        _ => 0,
    }
}

impl Paths {
    pub fn new(graph: &Graph) -> Paths {
        let mut paths = Paths { order: Vec::new(), steps: vec![None; graph.node_count()] };
        // A pool is about to let go, so it is named only if nothing else may own the object.
        let (pools, others) = graph.roots().partition(|&id| graph.is_pool(id));
        paths.start_at(graph, others);
        paths.start_at(graph, pools);
        paths
    }

    fn start_at(&mut self, graph: &Graph, mut roots: Vec<NodeId>) {
        let (turn, mut done) = (|id: &NodeId| turn(graph.node(*id).kind), self.order.len());
        roots.sort_by_key(turn);
        for roots in roots.chunk_by(|a, b| turn(a) == turn(b)) {
            let first = self.order.len();
            self.order.extend(roots);
            self.spread(graph, first);
        }
        // A pointer that only possibly owns is followed if nothing else leads to its target.
        while done < self.order.len() {
            let first = self.order.len();
            (done..first).for_each(|at| self.follow(graph, at, Ownership::may_own));
            self.spread(graph, first);
            done = first;
        }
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
