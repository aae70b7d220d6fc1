//! From the graph that was captured to the one that people read.

use crate::builder::Builder;
use crate::dominators::Dominators;
use crate::graph::Graph;
use crate::grouped::Ungrouped;
use crate::model::{Edge, EdgeName, Node, NodeId, NodeKind, Ownership, RootKind};
use crate::names::Name;

/// Makes plain memory a part of the one node that leads to it, and leaves a node only for memory
/// that several share. Drops the roots and the memory that have nothing to do with objects, and
/// adds a root for what no other owns.
pub fn condense(graph: Graph) -> Graph {
    let holders = holders(&graph);
    let mut graph = fold(graph, &holders);
    adopt_orphans(&mut graph);
    graph
}

fn is_memory(graph: &Graph, id: NodeId) -> bool {
    graph.node(id).kind == NodeKind::Memory
}

/// Memory has no count, so any pointer to it that is not declared weak is taken to hold it.
fn memory_after(graph: &Graph, from: NodeId) -> impl Iterator<Item = NodeId> {
    let edges = graph.edges(from).iter().filter(|edge| edge.ownership != Ownership::Never);
    edges.map(|edge| edge.to).filter(|&to| is_memory(graph, to))
}

/// Marks what `start` leads to, and returns whether it was unmarked.
fn mark<Next: Iterator<Item = NodeId>>(
    marks: &mut [bool],
    start: NodeId,
    next: impl Fn(NodeId) -> Next,
) -> bool {
    let mut is_new = |id: &NodeId| !std::mem::replace(&mut marks[id.index()], true);
    if !is_new(&start) {
        return false;
    }
    let mut pending = Vec::from_iter(next(start).filter(&mut is_new));
    while let Some(id) = pending.pop() {
        pending.extend(next(id).filter(&mut is_new));
    }
    true
}

/// The node that each one becomes a part of, which may be itself.
fn holders(graph: &Graph) -> Vec<Option<NodeId>> {
    let entries = graph.ids().filter(|&id| !is_memory(graph, id));
    // A thread that is at work on an array's buffer does not share it with the array.
    let mut lasting = vec![false; graph.node_count()];
    for id in entries.clone().filter(|&id| graph.node(id).kind != NodeKind::Root(RootKind::Stack)) {
        mark(&mut lasting, id, |from| memory_after(graph, from));
    }
    let lasting = &lasting;
    let dominators = Dominators::new(graph.node_count(), entries, |from| {
        memory_after(graph, from).filter(move |to| lasting[from.index()] || !lasting[to.index()])
    });
    let mut holders = vec![None; graph.node_count()];
    for (id, dominator) in dominators.iter() {
        holders[id.index()] = dominator.map_or(Some(id), |dominator| holders[dominator.index()]);
    }
    holders
}

/// Whether each node is an object, or has only plain memory between it and one.
fn near_objects(graph: &Graph) -> Vec<bool> {
    let is_counted = |id: &NodeId| graph.node(*id).kind.is_counted();
    let mut sources = Ungrouped::default();
    for from in graph.ids().filter(|id| !is_counted(id)) {
        memory_after(graph, from).for_each(|to| sources.push(to, from));
    }
    let sources = sources.group(graph.node_count());
    let (mut before, mut after) =
        (vec![false; graph.node_count()], vec![false; graph.node_count()]);
    for id in graph.ids() {
        if is_counted(&id) {
            mark(&mut after, id, |from| memory_after(graph, from));
        } else if graph.edges(id).iter().any(|edge| is_counted(&edge.to)) {
            mark(&mut before, id, |to| sources.of(to).iter().copied());
        }
    }
    before.into_iter().zip(after).map(|(before, after)| before || after).collect()
}

fn fold(graph: Graph, holders: &[Option<NodeId>]) -> Graph {
    let is_near = near_objects(&graph);
    let is_kept = |id: NodeId| holders[id.index()] == Some(id) && is_near[id.index()];
    let mut builder = Builder::default();
    let new_ids: Vec<_> =
        graph.ids().map(|id| is_kept(id).then(|| builder.add_node(*graph.node(id)))).collect();
    let mut is_folded = vec![false; graph.node_count()];
    // The edges still to be seen, last first, and the ivar by which the holder came to each.
    let mut pending: Vec<(&Edge, Option<Name>)> = Vec::new();
    for (old, new) in graph.ids().filter_map(|id| Some((id, new_ids[id.index()]?))) {
        // A root's own bytes are not part of the heap.
        let mut size = if graph.node(old).kind.is_root() { 0 } else { graph.node(old).size };
        pending.extend(graph.edges(old).iter().rev().map(|edge| (edge, None)));
        while let Some((edge, through)) = pending.pop() {
            let name = through.map_or(edge.name, EdgeName::Element);
            if let Some(to) = new_ids[edge.to.index()] {
                let ownership = match edge.ownership {
                    Ownership::Unknown if is_memory(&graph, edge.to) => Ownership::Likely,
                    ownership => ownership,
                };
                builder.add_edge(new, Edge { to, name, ownership });
            } else if holders[edge.to.index()] == Some(old)
                && edge.ownership != Ownership::Never
                && !std::mem::replace(&mut is_folded[edge.to.index()], true)
            {
                size = size.saturating_add(graph.node(edge.to).size);
                let through = Some(name.text().unwrap_or_default());
                pending.extend(graph.edges(edge.to).iter().rev().map(|edge| (edge, through)));
            }
        }
        builder.node_mut(new).size = size;
        graph.ledger(old).iter().for_each(|&line| builder.add_ledger_line(new, line));
    }
    (builder.names, builder.stacks, builder.tallies) = (graph.names, graph.stacks, graph.tallies);
    builder.finish()
}

/// Puts the fewest nodes under one more root that let the roots reach every node.
fn adopt_orphans(graph: &mut Graph) {
    let owned = |from| graph.owning_edges(from).map(|edge| edge.to);
    let mut reached = vec![false; graph.node_count()];
    graph.roots().for_each(|root| _ = mark(&mut reached, root, owned));
    // No start leads to a later one, so in reverse each is seen after every one that leads to it.
    let mut seen = reached.clone();
    let starts: Vec<_> = graph.ids().filter(|&id| mark(&mut seen, id, owned)).collect();
    let orphans: Vec<_> =
        starts.into_iter().rev().filter(|&id| mark(&mut reached, id, owned)).collect();
    if !orphans.is_empty() {
        let name = graph.names.intern("(no owner)");
        graph.nodes.push(Node::new(NodeKind::Root(RootKind::Unowned), name));
        graph.ledgers.push([]);
        graph.edges.push(orphans.into_iter().rev().zip(0..).map(|(to, index)| Edge {
            to,
            name: EdgeName::Index(index),
            ownership: Ownership::Likely,
        }));
    }
}
