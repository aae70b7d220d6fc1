//! Numbers, frames and paths as people read them, and as JSON has them.

use arcrt_heap_graph::queries::{Holder, Step};
use arcrt_heap_graph::snapshot::Snapshot;
use arcrt_heap_graph::{EdgeName, Frame, Graph, NodeKind, RootKind};
use serde_json::{Value, json};

pub const ARROW: &str = " -> ";

/// A name comes from the program, and must neither steer the terminal nor start a line.
pub fn printable(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for letter in text.chars() {
        let is_reordering = matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if letter.is_control() || is_reordering {
            safe.extend(letter.escape_default());
        } else {
            safe.push(letter);
        }
    }
    safe
}

pub fn number(value: u64) -> String {
    match value {
        0..1000 => value.to_string(),
        _ => format!("{},{:03}", number(value / 1000), value % 1000),
    }
}

pub fn signed(value: i64) -> String {
    format!("{}{}", if value < 0 { "-" } else { "" }, number(value.unsigned_abs()))
}

/// `1 object`, `2,000 objects`.
pub fn count(value: u64, noun: &str) -> String {
    format!("{} {noun}{}", number(value), if value == 1 { "" } else { "s" })
}

pub fn size(bytes: u64) -> String {
    let mut value = bytes as f64;
    let larger = ["kB", "MB", "GB", "TB"].into_iter().take_while(|_| {
        let is_large = value >= 999.95;
        value /= if is_large { 1000.0 } else { 1.0 };
        is_large
    });
    match larger.last() {
        Some(unit) => format!("{value:.1} {unit}"),
        None => format!("{bytes} B"),
    }
}

/// `-[Server accept] server.m:41`.
pub fn frame(graph: &Graph, frame: Option<Frame>) -> String {
    let Some(Frame { function, file, line, .. }) = frame else { return "(unknown)".into() };
    let function = graph.text(function);
    match (graph.text(file).rsplit('/').next().unwrap_or_default(), line) {
        ("", _) => function.into(),
        (library, 0) => format!("{function} ({library})"),
        (file, line) => format!("{function} {file}:{line}"),
    }
}

pub fn frame_json(graph: &Graph, frame: Option<Frame>) -> Value {
    frame.map_or(Value::Null, |frame| {
        json!({
            "function": graph.text(frame.function),
            "file": graph.text(frame.file),
            "line": (frame.line != 0).then_some(frame.line),
            "is_own": frame.is_own,
        })
    })
}

/// `._next`, or `._items[]` for one of the pointers in the memory that an ivar leads to.
pub fn edge(graph: &Graph, step: Step) -> String {
    let text = graph.text(step.edge.text().unwrap_or_default());
    match step.edge {
        EdgeName::Ivar(_) | EdgeName::Capture(_) => format!(".{text}"),
        EdgeName::Association(_) => format!(".(associated {text})"),
        _ if !text.is_empty() => format!(".{text}[]"),
        _ if step.kind.is_root() => String::new(),
        _ => "[]".into(),
    }
}

pub fn step(graph: &Graph, step: Step) -> String {
    format!("{}{}", graph.text(step.name), edge(graph, step))
}

pub fn step_json(graph: &Graph, step: Step) -> Value {
    let edge = match step.edge {
        EdgeName::Ivar(_) => "ivar",
        EdgeName::Capture(_) => "capture",
        EdgeName::Association(_) => "association",
        _ => "element",
    };
    json!({
        "kind": kind(step.kind),
        "name": graph.text(step.name),
        "edge": edge,
        "edge_name": graph.text(step.edge.text().unwrap_or_default()),
    })
}

pub fn holder(graph: &Graph, holder: Option<Holder>) -> String {
    let Some(holder) = holder else { return "(unknown)".into() };
    let steps = [
        Some(step(graph, holder.step)),
        holder.is_nested.then(|| "...".into()),
        holder.container.map(|container| step(graph, container)),
    ];
    Vec::from_iter(steps.into_iter().flatten()).join(ARROW)
}

fn kind(kind: NodeKind) -> &'static str {
    match kind {
        NodeKind::Object => "object",
        NodeKind::Block => "block",
        NodeKind::Cell => "block variable",
        NodeKind::Memory => "memory",
        NodeKind::Root(RootKind::Global) => "global",
        NodeKind::Root(RootKind::ThreadLocal) => "thread-local",
        NodeKind::Root(RootKind::Stack) => "stack",
        NodeKind::Root(RootKind::Pool) => "pool",
        NodeKind::Root(RootKind::Class) => "class",
        NodeKind::Root(RootKind::Registry) => "registry",
        NodeKind::Root(RootKind::Unowned) => "no owner",
    }
}

/// A command's whole output under `--json`.
pub fn document(snapshot: &Snapshot, mut members: Value) -> String {
    members["version"] = 1.into();
    members["program"] = snapshot.process.program.as_str().into();
    members["pid"] = snapshot.process.pid.into();
    format!("{members:#}\n")
}
