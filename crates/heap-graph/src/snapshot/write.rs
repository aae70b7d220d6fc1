//! Writing a snapshot, with no copy of the graph.

use super::format::{self, ENDING, Snapshot, VERSION};
use super::v8::{self, Traces};
use crate::graph::Graph;
use crate::paths::Paths;
use serde_json::{Value, json};
use std::io::{self, BufWriter, Write};

/// The parts keep V8's order, and the strings come last: its readers search the text for each.
pub fn write(snapshot: &Snapshot, out: impl Write) -> io::Result<()> {
    let (graph, out) = (&snapshot.graph, &mut BufWriter::with_capacity(1 << 18, out));
    let traces = Traces::new(graph);
    writeln!(out, "{{\"snapshot\":{},", header(snapshot, &traces))?;
    table(out, "nodes", v8::nodes(graph))?;
    table(out, "edges", v8::edges(graph, &Paths::new(graph)))?;
    table(out, "trace_function_infos", traces.functions())?;
    out.write_all(b"\"trace_tree\":[")?;
    traces.write_tree(out)?;
    out.write_all(b",\n\"samples\":[],\n\"locations\":[],\n")?;
    own_tables(out, graph)?;
    table(out, "arcrt_contents", snapshot.contents.iter().map(|(id, text)| [id.0, text.0]))?;
    out.write_all(b"\"strings\":[")?;
    for (index, text) in graph.names.iter().enumerate() {
        out.write_all(if index == 0 { b"" } else { b",\n" })?;
        serde_json::to_writer(&mut *out, text)?;
    }
    out.write_all(ENDING)?;
    out.flush()
}

fn header(Snapshot { process, graph, .. }: &Snapshot, traces: &Traces) -> Value {
    json!({
        "arcrt": {
            "version": VERSION,
            "program": process.program,
            "pid": process.pid,
            "started": process.started,
            "age": process.age,
            "has_ledgers": process.has_ledgers,
        },
        "meta": v8::meta(),
        "node_count": graph.node_count() + 1,
        "edge_count": graph.edge_count() + graph.roots().count(),
        "trace_function_count": traces.functions().count(),
    })
}

fn own_tables(out: &mut impl Write, graph: &Graph) -> io::Result<()> {
    let stacks = graph.stacks.iter().map(|(callers, frame)| {
        [callers.0, frame.function.0, frame.file.0, frame.line, frame.is_own.into()]
    });
    table(out, "arcrt_stacks", stacks)?;
    let nodes = graph.nodes.iter().map(|node| {
        [format::encode_kind(node.kind), node.serial, node.address, node.retain_count.into()]
    });
    table(out, "arcrt_nodes", nodes)?;
    let edges = graph.edges.items.iter().map(|edge| {
        let [name_kind, name] = format::encode_edge_name(edge.name);
        let [ownership, stack] = format::encode_ownership(edge.ownership);
        [name_kind, name, ownership, stack]
    });
    table(out, "arcrt_edges", edges)?;
    let lines = graph.ids().flat_map(|id| {
        graph.ledger(id).iter().map(move |line| {
            let (retains, releases) = (line.count.max(0), line.count.min(0));
            [id.0, line.stack.0, retains.unsigned_abs(), releases.unsigned_abs()]
        })
    });
    table(out, "arcrt_ledgers", lines)?;
    let tallies = graph.tallies.iter().map(|tally| [tally.class.0.into(), tally.made, tally.freed]);
    table(out, "arcrt_tallies", tallies)?;
    table(out, "arcrt_memory", graph.memory.iter().map(|it| [it.stack.0.into(), it.count, it.size]))
}

/// One flat array, with a row on each line.
fn table<Number: itoa::Integer, const WIDTH: usize>(
    out: &mut impl Write,
    key: &str,
    rows: impl Iterator<Item = [Number; WIDTH]>,
) -> io::Result<()> {
    write!(out, "\"{key}\":[")?;
    let (mut digits, mut separator) = (itoa::Buffer::new(), &b""[..]);
    for row in rows {
        for number in row {
            out.write_all(separator)?;
            out.write_all(digits.format(number).as_bytes())?;
            separator = b",";
        }
        separator = b"\n,";
    }
    out.write_all(b"],\n")
}
