//! Whose plain memory is whose, and what holds the objects that no root does.

use crate::files::graphs;
use crate::sample::{Sketch, named};
use arcrt_heap_graph::snapshot::condense;
use arcrt_heap_graph::*;
use proptest::prelude::*;

fn sizes(graph: &Graph, name: &str) -> Vec<u64> {
    named(graph, name).iter().map(|&id| graph.node(id).size).collect()
}

fn targets<'a>(graph: &'a Graph, name: &str) -> Vec<&'a str> {
    graph
        .edges(named(graph, name)[0])
        .iter()
        .map(|edge| graph.text(graph.node(edge.to).name))
        .collect()
}

#[test]
fn a_table_takes_in_its_buckets_even_while_a_thread_points_into_them() {
    let mut sketch = Sketch::default();
    let [table, first, second] = ["Table", "First", "Second"].map(|class| sketch.object(class, 1));
    let [buckets, a, b] = [100, 20, 30].map(|size| sketch.memory(size));
    sketch.global("table", table);
    sketch.ivar(table, "_map", buckets);
    for (from, to) in [(buckets, a), (a, first), (a, b), (b, a), (b, second)] {
        sketch.word(from, to);
    }
    sketch.root(RootKind::Stack, "stack", b);
    let graph = sketch.finish();
    assert_eq!((sizes(&graph, "Table"), sizes(&graph, "(memory)")), (vec![151], vec![]));
    assert_eq!(targets(&graph, "Table"), ["First", "Second"]);
    let element = EdgeName::Element(graph.names.find("_map").unwrap());
    assert!(graph.edges(named(&graph, "Table")[0]).iter().all(|edge| edge.name == element));
}

#[test]
fn memory_that_two_objects_share_is_neither_theirs_nor_their_owners() {
    let mut sketch = Sketch::default();
    let [owner, left, right] = ["Owner", "Left", "Right"].map(|class| sketch.object(class, 1));
    let [shared, behind] = [100, 10].map(|size| sketch.memory(size));
    sketch.global("owner", owner);
    for (from, to) in
        [(owner, left), (owner, right), (left, shared), (right, shared), (shared, behind)]
    {
        sketch.word(from, to);
    }
    let graph = sketch.finish();
    assert_eq!(
        ["Owner", "Left", "Right", "(memory)"].map(|name| sizes(&graph, name)),
        [[1], [1], [1], [110]]
    );
    assert_eq!(queries::Retained::new(&graph).size(named(&graph, "Owner")[0]), 113);
}

#[test]
fn a_root_is_kept_only_if_it_leads_to_an_object() {
    let mut sketch = Sketch::default();
    let (entry, table, buffer) = (sketch.object("Entry", 1), sketch.memory(100), sketch.memory(9));
    sketch.global("table", table);
    sketch.word(table, entry);
    sketch.global("buffer", buffer);
    let graph = sketch.finish();
    assert_eq!((sizes(&graph, "table"), sizes(&graph, "buffer")), (vec![100], vec![]));
}

#[test]
fn only_the_first_of_what_is_lost_has_no_owner() {
    let mut sketch = Sketch::default();
    let [tail, a, b, kept, watched] =
        ["Tail", "A", "B", "Kept", "Watched"].map(|class| sketch.object(class, 1));
    sketch.global("kept", kept);
    for (from, to) in [(a, b), (b, a), (b, tail), (tail, kept)] {
        sketch.word(from, to);
    }
    sketch.edge(kept, EdgeName::Offset(0), Ownership::Unknown, watched);
    assert_eq!(targets(&sketch.finish(), "(no owner)"), ["A", "Watched"]);
}

#[test]
fn a_path_begins_in_a_pool_only_if_nothing_else_keeps_the_object() {
    let mut sketch = Sketch::default();
    let classes = ["List", "Passing", "Lost", "Ring", "Local", "Doubtful"];
    let [list, passing, lost, ring, local, doubtful] = classes.map(|class| sketch.object(class, 1));
    let pool = sketch.0.add_root(RootKind::Pool, "pool");
    sketch.edge(pool, EdgeName::Index(0), Ownership::Declared, list);
    sketch.ivar(list, "_item", passing);
    for kept in [lost, ring, local, doubtful] {
        sketch.ivar(list, "_item", kept);
        sketch.0.node_mut(kept).retain_count = 2;
    }
    sketch.ivar(ring, "_next", ring);
    sketch.root(RootKind::Stack, "stack", local);
    let global = sketch.0.add_root(RootKind::Global, "global");
    sketch.edge(global, EdgeName::Offset(0), Ownership::Possible, doubtful);
    let graph = sketch.finish();
    let root = |class| {
        let answer = queries::why(&graph, &named(&graph, class));
        graph.text(answer.routes.steps(answer.groups[0].route)[0].name)
    };
    assert_eq!(
        classes.map(root),
        ["pool", "pool", "(no owner)", "(a retain cycle)", "stack", "global"]
    );
}

proptest! {
    #[test]
    fn every_object_is_kept_and_reached_and_no_byte_is_counted_twice(graph in graphs()) {
        let nodes = |graph: &Graph| Vec::from_iter(graph.ids().map(|id| *graph.node(id)));
        let serials = |graph: &Graph| Vec::from_iter(nodes(graph).iter().filter(|node| node.kind.is_counted()).map(|node| node.serial));
        let bytes = |graph: &Graph| nodes(graph).iter().map(|node| node.size).sum::<u64>();
        let condensed = condense(graph.clone());
        prop_assert_eq!(serials(&condensed), serials(&graph));
        prop_assert!(bytes(&condensed) <= bytes(&graph));
        let retained = queries::Retained::new(&condensed).of_groups(1, |_| Some(0));
        prop_assert_eq!(retained, [bytes(&condensed)]);
    }
}
