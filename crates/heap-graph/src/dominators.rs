//! Dominators: a node *dominates* another if every path to that one passes through it.
//!
//! This is Lengauer and Tarjan's algorithm with path compression, without recursion. petgraph's
//! takes quadratic time on long lists, which heaps are full of.

use crate::model::NodeId;

const UNSEEN: u32 = u32::MAX;
/// The rank of an imaginary node that points to every entry.
const TOP: u32 = 0;

/// Nodes are known here by *rank*: their place in a depth-first search.
pub struct Dominators {
    nodes: Vec<NodeId>,
    nearest: Vec<u32>,
}

impl Dominators {
    pub fn new<Successors: Iterator<Item = NodeId>>(
        node_count: usize,
        entries: impl Iterator<Item = NodeId>,
        successors: impl Fn(NodeId) -> Successors,
    ) -> Dominators {
        let Search { nodes, parents, mut crossings } = search(node_count, entries, successors);
        crossings.sort_unstable();
        Dominators { nodes, nearest: nearest_dominators(&parents, crossings) }
    }

    /// Each node that an entry reaches, with its nearest dominator, which has come before it.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (NodeId, Option<NodeId>)> {
        let node = |rank: u32| (rank != TOP).then(|| self.nodes[rank as usize]);
        self.nodes.iter().zip(&self.nearest).skip(1).map(move |(&id, &rank)| (id, node(rank)))
    }
}

struct Search {
    nodes: Vec<NodeId>,
    parents: Vec<u32>,
    /// The edges that the search did not follow, as (to, from).
    crossings: Vec<(u32, u32)>,
}

fn search<Successors: Iterator<Item = NodeId>>(
    node_count: usize,
    entries: impl Iterator<Item = NodeId>,
    successors: impl Fn(NodeId) -> Successors,
) -> Search {
    let mut found = Search { nodes: vec![NodeId(UNSEEN)], parents: vec![TOP], crossings: vec![] };
    let mut ranks = vec![UNSEEN; node_count];
    let mut follow = |from: u32, to: NodeId| {
        let rank = &mut ranks[to.index()];
        if *rank != UNSEEN {
            found.crossings.push((*rank, from));
            return None;
        }
        *rank = found.nodes.len() as u32;
        found.nodes.push(to);
        found.parents.push(from);
        Some((*rank, successors(to)))
    };
    let mut path = Vec::new();
    for entry in entries {
        path.extend(follow(TOP, entry));
        while let Some((from, rest)) = path.last_mut() {
            match rest.next().map(|to| follow(*from, to)) {
                Some(step) => path.extend(step),
                None => drop(path.pop()),
            }
        }
    }
    found
}

fn nearest_dominators(parents: &[u32], mut crossings: Vec<(u32, u32)>) -> Vec<u32> {
    let count = parents.len();
    let mut forest = Forest {
        semi: (0..count as u32).collect(),
        best: (0..count as u32).collect(),
        ancestors: parents.to_vec(),
        path: Vec::new(),
    };
    let mut nearest = vec![TOP; count];
    // For each node, a linked list of those whose semidominator it is.
    let (mut first, mut next) = (vec![UNSEEN; count], vec![UNSEEN; count]);
    for rank in (1..count as u32).rev() {
        let mut waiting = first[rank as usize];
        while waiting != UNSEEN {
            let best = forest.best_above(waiting, rank);
            nearest[waiting as usize] = if forest.semi[best as usize] < rank { best } else { rank };
            waiting = next[waiting as usize];
        }
        let mut semi = parents[rank as usize];
        while let Some((_, from)) = crossings.pop_if(|&mut (to, _)| to == rank) {
            let best = forest.best_above(from, rank);
            semi = semi.min(forest.semi[best as usize]);
        }
        forest.semi[rank as usize] = semi;
        next[rank as usize] = std::mem::replace(&mut first[semi as usize], rank);
    }
    for rank in 1..count {
        if nearest[rank] != forest.semi[rank] {
            nearest[rank] = nearest[nearest[rank] as usize];
        }
    }
    nearest
}

struct Forest {
    /// Each node's semidominator, once it is done.
    semi: Vec<u32>,
    /// The node with the least semidominator from this one up to, but without, its ancestor.
    best: Vec<u32>,
    ancestors: Vec<u32>,
    path: Vec<u32>,
}

impl Forest {
    /// Among `start` and its ancestors that are done, which those past `current` are, the one with
    /// the least semidominator.
    fn best_above(&mut self, start: u32, current: u32) -> u32 {
        let mut node = start;
        while self.ancestors[node as usize] > current {
            self.path.push(node);
            node = self.ancestors[node as usize];
        }
        while let Some(below) = self.path.pop() {
            let (theirs, ours) = (self.best[node as usize], self.best[below as usize]);
            if self.semi[theirs as usize] < self.semi[ours as usize] {
                self.best[below as usize] = theirs;
            }
            self.ancestors[below as usize] = self.ancestors[node as usize];
            node = below;
        }
        self.best[start as usize]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    const NODES: u32 = 14;
    const ENTRIES: [u32; 2] = [0, 1];

    fn reached_without(edges: &[(u32, u32)], removed: Option<u32>) -> Vec<u32> {
        let (mut reached, mut pending) = (Vec::new(), ENTRIES.to_vec());
        while let Some(node) = pending.pop() {
            if Some(node) != removed && !reached.contains(&node) {
                reached.push(node);
                pending.extend(edges.iter().filter(|edge| edge.0 == node).map(|edge| edge.1));
            }
        }
        reached
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(1000))]
        #[test]
        fn a_dominator_is_a_node_whose_removal_cuts_another_off(
            edges in prop::collection::vec((0..NODES, 0..NODES), 0..36)
        ) {
            let successors = |from: NodeId| {
                edges.iter().filter(move |edge| edge.0 == from.0).map(|edge| NodeId(edge.1))
            };
            let found = Dominators::new(NODES as usize, ENTRIES.map(NodeId).into_iter(), successors);
            let nearest: std::collections::HashMap<_, _> = found.iter().collect();
            let reached = reached_without(&edges, None);
            prop_assert_eq!(nearest.len(), reached.len());
            for removed in 0..NODES {
                let left = reached_without(&edges, Some(removed));
                for &node in &reached {
                    let mut chain = std::iter::successors(Some(NodeId(node)), |id| nearest[id]);
                    prop_assert_eq!(chain.any(|id| id.0 == removed), !left.contains(&node));
                }
            }
        }
    }

    #[test]
    fn a_long_ring_needs_no_deep_stack() {
        const LENGTH: u32 = 300_000;
        let neighbours = |id: NodeId| [(id.0 + 1) % LENGTH, id.0 / 2].map(NodeId).into_iter();
        let found = Dominators::new(LENGTH as usize, [NodeId(0)].into_iter(), neighbours);
        assert!(found.iter().all(|(id, nearest)| nearest == id.0.checked_sub(1).map(NodeId)));
    }
}
