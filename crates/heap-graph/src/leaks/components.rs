//! Reachability and strongly connected components, with no recursion and in linear time.

use crate::{Edge, Graph, NodeId};
use smallvec::SmallVec;

/// Marks what `starts` lead to along the edges that `follows` accepts, and shows `arrive` each
/// node that was not marked before.
pub fn flood(
    graph: &Graph,
    is_marked: &mut [bool],
    starts: impl Iterator<Item = NodeId>,
    mut follows: impl FnMut(NodeId, &Edge) -> bool,
    mut arrive: impl FnMut(NodeId),
) {
    let mut pending = SmallVec::<[_; 16]>::new();
    for start in starts {
        if !std::mem::replace(&mut is_marked[start.index()], true) {
            pending.push(start);
        }
        while let Some(node) = pending.pop() {
            arrive(node);
            for edge in graph.edges(node) {
                if !is_marked[edge.to.index()] && follows(node, edge) {
                    is_marked[edge.to.index()] = true;
                    pending.push(edge.to);
                }
            }
        }
    }
}

/// Tarjan's algorithm, on the nodes that are not `excluded`. A component is visited after every
/// one that it leads to.
pub fn for_each_component(
    graph: &Graph,
    excluded: &[bool],
    follows: impl Fn(NodeId, &Edge) -> bool,
    mut visit: impl FnMut(&mut [NodeId]),
) {
    const UNSEEN: u32 = 0;
    const DONE: u32 = u32::MAX;
    // The lowest position in `open` (from 1) that each node is known to lead to.
    let mut low: Vec<u32> = excluded.iter().map(|&it| if it { DONE } else { UNSEEN }).collect();
    let (mut open, mut path) = (Vec::new(), Vec::new());
    for root in graph.ids() {
        let mut entering = (low[root.index()] == UNSEEN).then_some(root);
        loop {
            if let Some(node) = entering.take() {
                open.push(node);
                low[node.index()] = open.len() as u32;
                path.push((open.len() as u32, 0u32));
            }
            let Some(&mut (position, ref mut next)) = path.last_mut() else { break };
            let first = position as usize - 1;
            let node = open[first];
            match graph.edges(node).get(*next as usize) {
                Some(edge) if low[edge.to.index()] == DONE || !follows(node, edge) => *next += 1,
                Some(edge) if low[edge.to.index()] == UNSEEN => entering = Some(edge.to),
                Some(edge) => {
                    low[node.index()] = low[node.index()].min(low[edge.to.index()]);
                    *next += 1;
                }
                None => {
                    path.pop();
                    if low[node.index()] == position {
                        open[first..].iter().for_each(|member| low[member.index()] = DONE);
                        visit(&mut open[first..]);
                        open.truncate(first);
                    }
                }
            }
        }
    }
}
