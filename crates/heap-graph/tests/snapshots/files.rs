//! Writing and reading.

use crate::sample::{self, Sketch};
use arcrt_heap_graph::snapshot::{self, ENDING, Process, ReadError, Snapshot};
use arcrt_heap_graph::*;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};

/// Released files must open for ever, so these are never rewritten.
const VERSION_1: &str = include_str!("../stored/version-1.heapsnapshot");
const VERSION_2: &str = include_str!("../stored/version-2.heapsnapshot");

fn written(snapshot: &Snapshot) -> Vec<u8> {
    let mut bytes = Vec::new();
    snapshot::write(snapshot, &mut bytes).unwrap();
    bytes
}

#[test]
fn a_stored_file_of_each_version_opens_whole() {
    assert_eq!(snapshot::read(VERSION_2.as_bytes()).unwrap(), sample::version_2());
    assert_eq!(snapshot::read(VERSION_1.as_bytes()).unwrap(), sample::version_1());
}

#[test]
fn a_pointer_that_perhaps_owns_is_weak_for_v8_unless_a_path_needs_it() {
    let file: serde_json::Value = serde_json::from_slice(&written(&sample::version_2())).unwrap();
    let item = |list: &serde_json::Value, at: &serde_json::Value| {
        list[at.as_u64().unwrap() as usize].clone()
    };
    let type_of = |name: &str| {
        let mut edges = file["edges"].as_array().unwrap().chunks(3);
        let edge = edges.rfind(|edge| item(&file["strings"], &edge[1]) == name).unwrap();
        item(&file["snapshot"]["meta"]["edge_types"][0], &edge[0])
    };
    assert_eq!(["_last", "_entry", "_guest"].map(type_of), ["weak", "property", "property"]);
}

#[test]
fn a_file_cut_anywhere_is_called_truncated() {
    let whole = VERSION_1.trim_end().as_bytes();
    for length in 0..whole.len() {
        let result = snapshot::read(&whole[..length]);
        assert!(matches!(result, Err(ReadError::Truncated)), "at {length}: {result:?}");
    }
}

#[test]
fn members_that_a_later_release_adds_are_passed_over() {
    let extended = VERSION_1.replace(
        "\"arcrt_edges\"",
        "\"arcrt_more\":[1,[2]],\"a\":-1.5e3,\"b\":null,\"arcrt_edges\"",
    );
    assert_eq!(snapshot::read(extended.as_bytes()).unwrap(), sample::version_1());
}

#[test]
fn a_table_may_have_spaces_but_only_whole_rows_of_numbers() {
    let with_tallies = |rows: &str| {
        let (before, rest) = VERSION_1.split_once("\"arcrt_tallies\":[").unwrap();
        let after = rest.split_once(']').unwrap().1;
        snapshot::read(format!("{before}\"arcrt_tallies\" :\r\n[{rows}]{after}").as_bytes())
    };
    let made =
        |rows| Vec::from_iter(with_tallies(rows).unwrap().graph.tallies.iter().map(|it| it.made));
    assert_eq!(made(" "), [0u64; 0]);
    assert_eq!(made(" 1 ,\t20,3\r\n, 1,18446744073709551615,0 "), [20, u64::MAX]);
    for rows in
        [",", "1,2", "1,2,3,", "1,,2,3", "1,2 2,3", "1,-2,3", "1,2.0,3", "1,18446744073709551616,3"]
    {
        let result = with_tallies(rows);
        assert!(
            matches!(&result, Err(ReadError::Damaged(how)) if how.contains("arcrt_tallies")),
            "{rows}"
        );
    }
}

#[test]
fn no_wrong_number_makes_a_question_panic() {
    let tables = VERSION_1.find("\"nodes\"").unwrap()..VERSION_1.find("\"strings\"").unwrap();
    let is_digit = |at: usize| VERSION_1.as_bytes()[at].is_ascii_digit();
    let mut refused = 0;
    for start in tables.filter(|&at| is_digit(at) && !is_digit(at - 1)) {
        let end = (start..).find(|&at| !is_digit(at)).unwrap();
        for wrong in ["0", "7", "99", "18446744073709551615"] {
            match snapshot::read(
                [&VERSION_1[..start], wrong, &VERSION_1[end..]].concat().as_bytes(),
            ) {
                Ok(Snapshot { graph, .. }) => ask_everything(&graph),
                Err(ReadError::Damaged(_)) => refused += 1,
                Err(other) => panic!("{wrong} at {start}: {other}"),
            }
        }
    }
    assert!(refused > 500, "{refused}");
}

fn ask_everything(graph: &Graph) {
    queries::by_class(graph)
        .iter()
        .chain(&queries::by_site(graph))
        .for_each(|row| _ = graph.text(row.class));
    let answer = queries::why(graph, &Vec::from_iter(graph.ids()));
    for step in answer.groups.iter().flat_map(|group| answer.routes.steps(group.route)) {
        graph.text(step.edge.text().unwrap_or_default());
    }
    queries::diff(&Builder::default().finish(), graph);
}

fn kinds() -> impl Strategy<Value = NodeKind> {
    use {NodeKind::*, RootKind::*};
    let roots = [Global, ThreadLocal, Stack, Pool, Class, Registry, Unowned].map(Root);
    prop_oneof![3 => select(vec![Object, Block, Cell, Memory]), 1 => select(roots.to_vec())]
}

prop_compose! {
    pub fn graphs()(
        texts in vec(any::<String>().boxed().prop_union("[\\x00-\\x1f\"\\\\\\]},]{0,5}".boxed()), 1..8),
        frames in vec(any::<([Index; 3], u32, bool)>(), 0..8),
        nodes in vec((kinds(), any::<([Index; 2], u64, u64, u32)>(), 0..1u64 << 40), 1..20),
        edges in vec((any::<([Index; 4], u32)>(), 0..6usize, 0..5usize), 0..40),
        lines in vec(any::<([Index; 2], i32)>(), 0..6),
        tallies in vec(any::<(Index, u64, u64)>(), 0..4),
    ) -> Graph {
        let Sketch(mut builder) = Sketch::default();
        let names: Vec<_> = texts.iter().map(|text| builder.name(text)).collect();
        let mut stacks = vec![StackId::EMPTY];
        for ([callers, function, file], line, is_own) in frames {
            let frame = Frame { function: *function.get(&names), file: *file.get(&names), line, is_own };
            stacks.push(builder.stacks.push(*callers.get(&stacks), frame));
        }
        let ids = Vec::from_iter(nodes.into_iter().map(|(kind, ([name, stack], serial, address, retain_count), size)| {
            let (name, stack) = (*name.get(&names), *stack.get(&stacks));
            builder.add_node(Node { kind, name, serial, address, size, retain_count, stack })
        }));
        for (([from, to, text, stack], number), name, ownership) in edges {
            use {EdgeName::*, Ownership::*};
            let text = *text.get(&names);
            let name = [Ivar(text), Capture(text), Association(text), Element(text), Index(number), Offset(number)][name];
            let ownership = [Declared, Retained(*stack.get(&stacks)), Likely, Unknown, Never][ownership];
            builder.add_edge(*from.get(&ids), Edge { to: *to.get(&ids), name, ownership });
        }
        for ([node, stack], count) in lines {
            builder.add_ledger_line(*node.get(&ids), LedgerLine { stack: *stack.get(&stacks), count });
        }
        for (class, made, freed) in tallies {
            builder.tallies.push(Tally { class: *class.get(&names), made, freed });
        }
        builder.finish()
    }
}

proptest! {
    #[test]
    fn what_is_written_is_read_back(
        mut graph in graphs(),
        (program, pid, started, age, has_ledgers) in any::<(String, u32, u64, u64, bool)>(),
        contents in vec(any::<(Index, String)>(), 0..3),
    ) {
        let count = graph.node_count();
        let contents = contents.iter().map(|(node, text)| (NodeId(node.index(count) as u32), graph.names.intern(text))).collect();
        let snapshot = Snapshot { process: Process { program, pid, started, age, has_ledgers }, graph, contents };
        let bytes = written(&snapshot);
        prop_assert_eq!(&snapshot::read(&bytes[..]).unwrap(), &snapshot);
        let ending = bytes.windows(ENDING.len()).position(|window| window == ENDING);
        prop_assert_eq!(ending, Some(bytes.len() - ENDING.len()));
        ask_everything(&snapshot.graph);

        // V8's tools size their arrays from the header, and need ids of 32 bits that differ.
        let json: serde_json::Value = serde_json::from_slice(&bytes).unwrap();
        let numbers = |key: &str| Vec::from_iter(json[key].as_array().unwrap().iter().map(|n| n.as_u64().unwrap()));
        for (key, count, width) in [("nodes", "node_count", 7), ("edges", "edge_count", 3), ("trace_function_infos", "trace_function_count", 6)] {
            prop_assert_eq!(numbers(key).len() as u64, json["snapshot"][count].as_u64().unwrap() * width);
        }
        let ids: std::collections::HashSet<_> = numbers("nodes").chunks(7).map(|row| u32::try_from(row[2]).unwrap()).collect();
        prop_assert_eq!(ids.len(), count + 1);
    }
}
