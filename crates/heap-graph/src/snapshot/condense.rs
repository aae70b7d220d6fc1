//! From the graph that was captured to the one that people read.

use crate::builder::Builder;
use crate::dominators::Dominators;
use crate::graph::Graph;
use crate::grouped::Ungrouped;
use crate::leaks::MAPPED;
use crate::leaks::components::{flood, for_each_component};
use crate::model::{Allocations, Edge, EdgeName, Node, NodeId, NodeKind, Ownership, RootKind};
use crate::names::Name;
use std::collections::BTreeMap;

/// Makes plain memory a part of the one node that leads to it, and leaves a node only for memory
/// that several share. Drops the roots and the memory that have nothing to do with objects, and
/// adds roots for what no other may own.
pub fn condense(graph: Graph) -> Graph {
    let (holders, memory) = (holders(&graph), memory_by_stack(&graph));
    let mut graph = Graph { memory, ..fold(graph, &holders) };
    adopt_orphans(&mut graph);
    graph
}

fn memory_by_stack(graph: &Graph) -> Vec<Allocations> {
    let mut all = BTreeMap::new();
    for node in
        graph.nodes.iter().filter(|it| it.kind == NodeKind::Memory && graph.text(it.name) != MAPPED)
    {
        let sum =
            all.entry(node.stack).or_insert(Allocations { stack: node.stack, count: 0, size: 0 });
        (sum.count, sum.size) = (sum.count + 1, sum.size + node.size);
    }
    all.into_values().collect()
}

fn is_memory(graph: &Graph, id: NodeId) -> bool {
    graph.node(id).kind == NodeKind::Memory
}

fn memory_after(graph: &Graph, from: NodeId) -> impl Iterator<Item = NodeId> {
    let edges = graph.edges(from).iter().filter(|edge| edge.ownership.may_own());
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
                builder.add_edge(new, Edge { to, name, ..*edge });
            } else if holders[edge.to.index()] == Some(old)
                && edge.ownership.may_own()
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

/// Puts the fewest nodes under more roots that let the roots reach every node: an object that has a
/// reference with no owner, or else a member of a cycle. A pool does not keep an object from that,
/// if the object will outlast it.
fn adopt_orphans(graph: &mut Graph) {
    let may_own = |_, edge: &Edge| edge.ownership.may_own();
    let (pools, others): (Vec<_>, Vec<_>) = graph.roots().partition(|&id| graph.is_pool(id));
    let mut is_reached = vec![false; graph.node_count()];
    flood(graph, &mut is_reached, others.into_iter(), may_own, |_| {});
    let mut is_pooled = is_reached.clone();
    flood(graph, &mut is_pooled, pools.into_iter(), may_own, |_| {});
    // How many pointers to each node surely own it, and how many may.
    let mut owners = vec![[0u32; 2]; graph.node_count()];
    for edge in graph.edges.items.iter().filter(|it| !is_reached[it.to.index()]) {
        let [sure, all] = &mut owners[edge.to.index()];
        *sure += u32::from(edge.ownership.owns() && edge.ownership != Ownership::Likely);
        *all += u32::from(edge.ownership.may_own());
    }
    let mut heads = Vec::new();
    for_each_component(graph, &is_reached, may_own, |nodes| {
        let is_loop = |edge: &Edge| edge.to == nodes[0] && edge.ownership.may_own();
        let is_cycle = nodes.len() > 1 || graph.edges(nodes[0]).iter().any(is_loop);
        let rank = |&id: &NodeId| {
            let node = graph.node(id);
            let is_explained = is_cycle && node.retain_count <= owners[id.index()][0];
            (is_explained, node.kind != NodeKind::Object, node.serial, id)
        };
        let is_all_explained = nodes.iter().all(|id| rank(id).0);
        let outlasts_pools = |id: &&NodeId| {
            !is_pooled[id.index()]
                || graph.node(**id).retain_count > owners[id.index()][1]
                || is_all_explained && graph.node(**id).kind.is_counted()
        };
        let head = nodes.iter().filter(outlasts_pools).map(rank).min();
        heads.extend(head.map(|(is_explained, .., id)| (id, is_explained)));
    });
    let mut orphans = [("(no owner)", Vec::new()), ("(a retain cycle)", Vec::new())];
    for (head, is_cycle) in heads.into_iter().rev() {
        if !is_reached[head.index()] {
            flood(graph, &mut is_reached, [head].into_iter(), may_own, |_| {});
            orphans[usize::from(is_cycle)].1.push(head);
        }
    }
    for (name, mut orphans) in orphans.into_iter().filter(|it| !it.1.is_empty()) {
        let name = graph.names.intern(name);
        graph.nodes.push(Node::new(NodeKind::Root(RootKind::Unowned), name));
        graph.ledgers.push([]);
        orphans.sort_unstable();
        let edge =
            |(to, index)| Edge { to, name: EdgeName::Index(index), ownership: Ownership::Likely };
        graph.edges.push(orphans.into_iter().zip(0..).map(edge));
    }
}
