//! The search for cycles, on numbered nodes. It uses no recursion, and time linear in the graph.

use std::collections::{HashSet, VecDeque};

pub type Node = usize;

/// One tangle yields at most this many cycles, which keeps the search linear.
const CYCLES_PER_TANGLE: usize = 8;

/// One reference that `from` owns.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Edge<Label> {
    pub from: Node,
    pub to: Node,
    /// Edges with the same label are the same line of the program's source.
    pub label: Label,
}

pub struct Graph<Label> {
    /// Sorted by `from`.
    edges: Vec<Edge<Label>>,
    /// Where each node's edges begin, and then their number.
    starts: Vec<usize>,
}

/// Nodes that all keep each other alive.
pub struct Tangle<Label> {
    pub nodes: Vec<Node>,
    /// Each begins at its lowest node, and has a label that the earlier ones lack.
    pub cycles: Vec<Vec<Edge<Label>>>,
}

impl<Label: Copy + Eq + std::hash::Hash> Graph<Label> {
    pub fn new(node_count: usize, mut edges: Vec<Edge<Label>>) -> Self {
        edges.sort_by_key(|edge| edge.from);
        let mut starts = vec![0; node_count + 1];
        edges.iter().for_each(|edge| starts[edge.from + 1] += 1);
        (0..node_count).for_each(|node| starts[node + 1] += starts[node]);
        Self { edges, starts }
    }

    fn edges_of(&self, node: Node) -> &[Edge<Label>] {
        &self.edges[self.starts[node]..self.starts[node + 1]]
    }

    /// The tangles that nothing else keeps alive, given each node's reference count.
    pub fn abandoned_tangles(&self, counts: &[usize]) -> Vec<Tangle<Label>> {
        let groups = self.strong_components(&self.held_from_outside(counts));
        let mut group_of = vec![usize::MAX; counts.len()];
        for (group, nodes) in groups.iter().enumerate() {
            nodes.iter().for_each(|&node| group_of[node] = group);
        }
        let mut reached_by = vec![None; counts.len()];
        let tangle = |(group, nodes): (usize, Vec<Node>)| {
            let cycles = self.cycles(&nodes, |node| group_of[node] == group, &mut reached_by);
            Tangle { nodes, cycles }
        };
        groups.into_iter().enumerate().map(tangle).collect()
    }

    /// A count that the edges do not explain exactly belongs to a holder that we cannot see, or
    /// shows that an edge owns nothing. Such a node, and all that it leads to, is taken to be in use.
    fn held_from_outside(&self, counts: &[usize]) -> Vec<bool> {
        let mut explained = vec![0; counts.len()];
        self.edges.iter().for_each(|edge| explained[edge.to] += 1);
        let mut held: Vec<bool> = counts.iter().zip(explained).map(|(&a, b)| a != b).collect();
        let mut pending: Vec<Node> = (0..counts.len()).filter(|&node| held[node]).collect();
        while let Some(node) = pending.pop() {
            let unseen = |to: &Node| !std::mem::replace(&mut held[*to], true);
            pending.extend(self.edges_of(node).iter().map(|edge| edge.to).filter(unseen));
        }
        held
    }

    /// Tarjan's algorithm, on the nodes that are not `held`. Keeps the components that have a cycle.
    fn strong_components(&self, held: &[bool]) -> Vec<Vec<Node>> {
        const UNSEEN: usize = 0;
        const DONE: usize = usize::MAX;
        // The lowest position in `open` (from 1) that each node is known to lead to.
        let mut low: Vec<usize> =
            held.iter().map(|&held| if held { DONE } else { UNSEEN }).collect();
        let (mut open, mut path, mut components) = (Vec::new(), Vec::new(), Vec::new());
        for root in 0..held.len() {
            let mut entering = (low[root] == UNSEEN).then_some(root);
            loop {
                if let Some(node) = entering.take() {
                    open.push(node);
                    low[node] = open.len();
                    path.push((node, open.len(), 0));
                }
                let Some(&mut (node, position, ref mut next)) = path.last_mut() else { break };
                match self.edges_of(node).get(*next) {
                    Some(edge) if low[edge.to] == UNSEEN => entering = Some(edge.to),
                    Some(edge) => {
                        low[node] = low[node].min(low[edge.to]);
                        *next += 1;
                    }
                    None => {
                        path.pop();
                        if low[node] == position {
                            let mut nodes = open.split_off(position - 1);
                            nodes.iter().for_each(|&member| low[member] = DONE);
                            if nodes.len() > 1 || self.edges_of(node).iter().any(|e| e.to == node) {
                                nodes.sort_unstable();
                                components.push(nodes);
                            }
                        }
                    }
                }
            }
        }
        components.sort_unstable_by_key(|nodes: &Vec<Node>| nodes[0]);
        components
    }

    /// The shortest cycle through the first edge of each label that no cycle has used yet.
    fn cycles(
        &self,
        nodes: &[Node],
        is_member: impl Fn(Node) -> bool,
        reached_by: &mut [Option<Edge<Label>>],
    ) -> Vec<Vec<Edge<Label>>> {
        let inner_edges = |node| self.edges_of(node).iter().filter(|edge| is_member(edge.to));
        let (mut cycles, mut used) = (Vec::new(), HashSet::new());
        for &first in nodes.iter().flat_map(|&node| inner_edges(node)) {
            if cycles.len() == CYCLES_PER_TANGLE || used.contains(&first.label) {
                continue;
            }
            nodes.iter().for_each(|&node| reached_by[node] = None);
            let mut pending = VecDeque::from([first]);
            while let Some(edge) = pending.pop_front().filter(|_| reached_by[first.from].is_none())
            {
                if reached_by[edge.to].is_none() {
                    reached_by[edge.to] = Some(edge);
                    pending.extend(inner_edges(edge.to));
                }
            }
            let earlier =
                |edge: &Edge<Label>| reached_by[edge.from].filter(|_| edge.to != first.to);
            let mut cycle: Vec<_> =
                std::iter::successors(reached_by[first.from], earlier).collect();
            cycle.reverse();
            let lowest = (0..cycle.len()).min_by_key(|&step| cycle[step].from);
            cycle.rotate_left(lowest.unwrap_or_default());
            used.extend(cycle.iter().map(|edge| edge.label));
            cycles.push(cycle);
        }
        cycles
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The labels along each cycle. `outside` lists the references that no edge explains.
    fn search(edges: &[(Node, Node, char)], outside: &[Node]) -> Vec<String> {
        let node_count = edges.iter().map(|&(from, to, _)| from.max(to) + 1).max().unwrap();
        let mut counts = vec![0; node_count];
        edges.iter().map(|edge| &edge.1).chain(outside).for_each(|&node| counts[node] += 1);
        let edges = edges.iter().map(|&(from, to, label)| Edge { from, to, label }).collect();
        let tangles = Graph::new(node_count, edges).abandoned_tangles(&counts);
        let cycles = tangles.iter().flat_map(|tangle| &tangle.cycles);
        cycles.map(|cycle| cycle.iter().map(|edge| edge.label).collect()).collect()
    }

    #[test]
    fn only_cycles_that_nothing_holds_are_found() {
        let edges = [(0, 1, 'a'), (1, 2, 'b'), (2, 1, 'c'), (2, 3, 'd'), (3, 3, 'e'), (3, 4, 'f')];
        assert_eq!(search(&edges, &[0]), [""; 0]);
        assert_eq!(search(&edges[1..], &[]), ["bc", "e"]);
        assert_eq!(search(&edges[1..], &[3]), ["bc"]);
        assert_eq!(search(&edges[1..], &[4]), ["bc", "e"]);
    }

    #[test]
    fn each_different_way_round_a_tangle_is_found_once() {
        let hub = [(0, 1, 'a'), (1, 0, 'b'), (0, 2, 'a'), (2, 0, 'b'), (2, 3, 'c'), (3, 0, 'd')];
        assert_eq!(search(&hub, &[]), ["ab", "acd"]);
    }

    #[test]
    fn a_long_ring_needs_no_stack() {
        const LENGTH: usize = 300_000;
        let ring: Vec<_> = (0..LENGTH).map(|node| (node, (node + 1) % LENGTH, 'n')).collect();
        assert_eq!(search(&ring, &[]), ["n".repeat(LENGTH)]);
    }
}
