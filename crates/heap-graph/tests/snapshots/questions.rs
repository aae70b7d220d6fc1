//! `top`, `why` and `diff`.

use crate::sample::{self, Sketch, named};
use arcrt_heap_graph::queries::{self, Step};
use arcrt_heap_graph::*;

fn told(graph: &Graph, steps: &[Step]) -> String {
    let step = |step: &Step| {
        format!("{}.{}", graph.text(step.name), graph.text(step.edge.text().unwrap()))
    };
    Vec::from_iter(steps.iter().map(step)).join(" ")
}

/// Each route with its count, and its loops in brackets.
fn why(graph: &Graph, class: &str) -> Vec<String> {
    let answer = queries::why(graph, &named(graph, class));
    let group = |group: &queries::Group| {
        let loops =
            answer.loops(group).into_iter().map(|(_, steps)| format!(" [{}]", told(graph, &steps)));
        format!(
            "{} {}{}",
            group.count,
            told(graph, &answer.routes.steps(group.route)),
            String::from_iter(loops)
        )
    };
    answer.groups.iter().map(group).collect()
}

fn array(sketch: &mut Sketch, items: &[NodeId]) -> NodeId {
    let (array, buffer) = (sketch.object("Array", 1), sketch.memory(1));
    sketch.word(array, buffer);
    items.iter().for_each(|&item| sketch.word(buffer, item));
    array
}

#[test]
fn a_list_is_retained_once_and_is_put_down_to_the_programs_own_line() {
    let graph = sample::version_1().graph;
    let session = |rows: Vec<queries::Row>| {
        *rows.iter().find(|row| graph.text(row.class) == "Session").unwrap()
    };
    let row = session(queries::by_class(&graph));
    assert_eq!((row.count, row.size, row.retained, row.tally), (5, 5240, 5240, Some((12, 7))));
    assert_eq!(session(queries::by_site(&graph)).site.unwrap().line, 41);
    assert_eq!(why(&graph, "Session"), ["5 sharedRegistry. Registry._newest [Session._next]"]);
}

#[test]
fn a_tree_through_arrays_is_one_route() {
    fn tree(sketch: &mut Sketch, depth: u32) -> NodeId {
        let (view, label) = (sketch.object("View", 1), sketch.object("Label", 1));
        sketch.ivar(view, "_label", label);
        let children = Vec::from_iter((0..depth).map(|depth| tree(sketch, depth)));
        let children = array(sketch, &children);
        sketch.ivar(view, "_subviews", children);
        view
    }
    let mut sketch = Sketch::default();
    let top = tree(&mut sketch, 6);
    sketch.global("window", top);
    assert_eq!(why(&sketch.finish(), "Label"), ["64 window. View._label [View._subviews Array.]"]);
}

#[test]
fn two_arrays_on_a_path_are_no_loop() {
    let mut sketch = Sketch::default();
    let [shelf, book] = ["Shelf", "Book"].map(|class| sketch.object(class, 1));
    let (shelves, books) = (array(&mut sketch, &[shelf]), array(&mut sketch, &[book]));
    sketch.global("shelves", shelves);
    sketch.ivar(shelf, "_books", books);
    assert_eq!(why(&sketch.finish(), "Book"), ["1 shelves. Array. Shelf._books Array."]);
}

#[test]
fn a_global_explains_more_than_a_shorter_path_from_a_stack() {
    let graph = {
        let mut sketch = Sketch::default();
        let [cache, entry] = ["Cache", "Entry"].map(|class| sketch.object(class, 1));
        sketch.root(RootKind::Stack, "stack", entry);
        sketch.global("cache", cache);
        sketch.ivar(cache, "_last", entry);
        sketch.finish()
    };
    assert_eq!(why(&graph, "Entry"), ["1 cache. Cache._last"]);
    let others = queries::why(&graph, &named(&graph, "Entry")).other_owners;
    assert_eq!(
        Vec::from_iter(others.iter().map(|(step, n)| (graph.text(step.name), *n))),
        [("stack", 1)]
    );
}

#[test]
fn an_object_at_a_reused_address_is_new() {
    let old = sample::version_1().graph;
    let mut new = old.clone();
    let id = named(&new, "String")[0];
    new.node_mut(id).serial = 1000;
    assert_eq!(queries::diff(&old, &old), []);
    let [change] = &queries::diff(&old, &new)[..] else { panic!("one class has changed") };
    assert_eq!(
        (new.text(change.class), change.count(), change.size(), change.gone),
        ("String", 1, 40, 1)
    );
}

#[test]
fn a_pointer_that_perhaps_owns_is_followed_last_and_a_cycle_is_called_one() {
    let graph = sample::version_2().graph;
    for (class, path, doubts) in [
        ("Entry", "cache. Cache._entry", 1),
        ("Guest", "cache. Cache._guest", 1),
        ("Ring", "(a retain cycle).", 0),
    ] {
        let answer = queries::why(&graph, &named(&graph, class));
        assert_eq!(told(&graph, &answer.routes.steps(answer.groups[0].route)), path);
        assert_eq!(answer.possible_owners.len(), doubts, "{class}");
    }
}

#[test]
fn plain_memory_is_listed_by_site_whoever_holds_it() {
    let old = sample::version_2().graph;
    let told = |rows: Vec<queries::MemoryRow>| {
        Vec::from_iter(rows.iter().map(|row| (row.site.unwrap().line, row.count, row.size)))
    };
    assert_eq!(told(queries::memory_by_site(&old)), [(9, 2, 2100)]);
    assert_eq!(queries::memory_growth(&old, &old), []);
    let mut new = old.clone();
    new.memory.push(Allocations { count: 3, size: 50, ..old.memory[0] });
    assert_eq!(told(queries::memory_growth(&old, &new)), [(9, 3, 50)]);
}
