//! Shortest ways through a graph, told in steps from object to object.

use super::buffers::{Pointer, is_memory};
use crate::{Edge, EdgeName, Graph, Name, NodeId, Ownership};
use std::collections::VecDeque;

/// A path shows a longer run of the same ivar as one step with a number.
const LONGEST_SPELLED_OUT: usize = 3;
const MOST_STEPS: usize = 24;

/// How an object or a root holds the next object, directly or through plain memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Step {
    pub holder: NodeId,
    /// In the holder itself.
    pub via: EdgeName,
    pub is_through_memory: bool,
    /// That of the pointer to the next object.
    pub ownership: Ownership,
    /// How many alike follow one another, this one included.
    pub repeats: usize,
}

/// Steps with one label are the same place in the program's source.
pub type Label = (Name, Option<EdgeName>);

pub fn label(graph: &Graph, holder: NodeId, via: EdgeName) -> Label {
    let via = match via {
        EdgeName::Ivar(_) => Some(via),
        EdgeName::Association(_) => Some(EdgeName::Association(Name::EMPTY)),
        _ => None,
    };
    (graph.node(holder).name, via)
}

impl Step {
    pub fn label(&self, graph: &Graph) -> Label {
        label(graph, self.holder, self.via)
    }
}

/// A way as a report shows it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Path {
    pub steps: Vec<Step>,
    /// How many objects are left out after them.
    pub omitted: usize,
}

impl Path {
    /// `way` must begin in an object or a root.
    pub fn new(graph: &Graph, way: &[Pointer]) -> Self {
        let mut all = steps(graph, way).peekable();
        let mut path = Self::default();
        while let Some(first) = all.next() {
            let alike =
                std::iter::from_fn(|| all.next_if(|it| it.label(graph) == first.label(graph)));
            let (mut run, mut repeats) = (vec![first], 1);
            for step in alike {
                repeats += 1;
                if repeats <= LONGEST_SPELLED_OUT {
                    run.push(step);
                }
            }
            if repeats > LONGEST_SPELLED_OUT {
                run = vec![Step { repeats, ..first }];
            }
            for step in run {
                match path.steps.len() {
                    MOST_STEPS => path.omitted += step.repeats,
                    _ => path.steps.push(step),
                }
            }
        }
        path
    }
}

pub fn steps(graph: &Graph, way: &[Pointer]) -> impl Iterator<Item = Step> {
    way.chunk_by(|_, next| is_memory(graph, next.from)).map(|hops| Step {
        holder: hops[0].from,
        via: hops[0].edge(graph).name,
        is_through_memory: hops.len() > 1,
        ownership: hops[hops.len() - 1].edge(graph).ownership,
        repeats: 1,
    })
}

/// Searches many times over, each time at the cost of what it visits.
pub struct Router {
    /// For each node, 1 more than the node by which it was reached, and that one's edge. Zeroed
    /// memory costs nothing until it is used.
    reached_by: Vec<[u32; 2]>,
    visited: Vec<NodeId>,
    pending: VecDeque<NodeId>,
}

impl Router {
    pub fn new(graph: &Graph) -> Self {
        let reached_by = vec![[0; 2]; graph.node_count()];
        Self { reached_by, visited: Vec::new(), pending: VecDeque::new() }
    }

    /// The way with the fewest objects that begins with one of `firsts` and ends at a goal.
    pub fn way(
        &mut self,
        graph: &Graph,
        firsts: impl Iterator<Item = Pointer>,
        mut is_goal: impl FnMut(NodeId) -> bool,
        mut follows: impl FnMut(NodeId, &Edge) -> bool,
    ) -> Option<Vec<Pointer>> {
        /// Marks an edge as the first of its way.
        const FIRST: u32 = 1 << 31;
        let mut goal =
            firsts.map(|first| self.arrive(graph, first, FIRST)).find(|&node| is_goal(node));
        while goal.is_none()
            && let Some(node) = self.pending.pop_front()
        {
            for (pointer, edge) in Pointer::all_of(graph, node) {
                let is_new = self.reached_by[edge.to.index()][0] == 0;
                if is_new && follows(node, edge) && is_goal(self.arrive(graph, pointer, 0)) {
                    goal = Some(edge.to);
                    break;
                }
            }
        }
        let (mut way, mut node) = (Vec::new(), goal);
        while let Some([from @ (1..), index]) = node.map(|node| self.reached_by[node.index()]) {
            way.push(Pointer { from: NodeId(from - 1), index: index & !FIRST });
            node = (index & FIRST == 0).then_some(NodeId(from - 1));
        }
        way.reverse();
        self.pending.clear();
        self.visited.drain(..).for_each(|node| self.reached_by[node.index()] = [0; 2]);
        goal.and(Some(way))
    }

    fn arrive(&mut self, graph: &Graph, by: Pointer, mark: u32) -> NodeId {
        let node = by.edge(graph).to;
        if self.reached_by[node.index()][0] == 0 {
            self.reached_by[node.index()] = [by.from.0 + 1, by.index | mark];
            self.visited.push(node);
            match is_memory(graph, node) {
                true => self.pending.push_front(node),
                false => self.pending.push_back(node),
            }
        }
        node
    }
}
