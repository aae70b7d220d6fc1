#![no_main]

use arcrt_heap_graph::{Builder, queries, snapshot};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Ok(read) = snapshot::read(input) else { return };
    let mut bytes = Vec::new();
    snapshot::write(&read, &mut bytes).expect("a vector takes every write");
    assert_eq!(snapshot::read(&bytes[..]).ok().as_ref(), Some(&read));

    let graph = &read.graph;
    queries::by_class(graph);
    queries::by_site(graph);
    queries::diff(&Builder::default().finish(), graph);
    let answer = queries::why(graph, &Vec::from_iter(graph.ids()));
    assert!(answer.retained <= answer.size);
    answer.groups.iter().for_each(|group| drop(answer.loops(group)));
});
