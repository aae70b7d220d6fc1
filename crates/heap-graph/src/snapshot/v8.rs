//! A graph in the terms of V8's tools. Our own reader needs little of this.

use crate::IndexSet;
use crate::graph::Graph;
use crate::model::{Edge, EdgeName, Node, NodeId, NodeKind};
use crate::paths::Paths;
use crate::stacks::{Frame, StackId};
use serde_json::{Value, json};
use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Write};

pub const NODE_WIDTH: usize = 7;
pub const EDGE_WIDTH: usize = 3;

const OBJECT: u64 = 3;
const NATIVE: u64 = 8;
const SYNTHETIC: u64 = 9;

const CONTEXT: u64 = 0;
const ELEMENT: u64 = 1;
const PROPERTY: u64 = 2;
const INTERNAL: u64 = 3;
const WEAK: u64 = 6;

pub fn meta() -> Value {
    json!({
        "node_fields":
            ["type", "name", "id", "self_size", "edge_count", "trace_node_id", "detachedness"],
        "node_types": [
            [
                "hidden", "array", "string", "object", "code", "closure", "regexp", "number",
                "native", "synthetic", "concatenated string", "sliced string", "symbol", "bigint",
            ],
            "string", "number", "number", "number", "number", "number",
        ],
        "edge_fields": ["type", "name_or_index", "to_node"],
        "edge_types": [
            ["context", "element", "property", "internal", "hidden", "shortcut", "weak"],
            "string_or_number", "node",
        ],
        "trace_function_info_fields":
            ["function_id", "name", "script_name", "script_id", "line", "column"],
        "trace_node_fields": ["id", "function_info_index", "count", "size", "children"],
        "sample_fields": ["timestamp_us", "last_assigned_id"],
        "location_fields": ["object_index", "script_id", "line", "column"],
    })
}

/// The first is a node of V8's own, which points to our roots.
pub fn nodes(graph: &Graph) -> impl Iterator<Item = [u64; NODE_WIDTH]> {
    let top = [SYNTHETIC, 0, 1, 0, graph.roots().count() as u64, 0, 0];
    let mut even_ids = HashSet::new();
    std::iter::once(top).chain(graph.ids().map(move |id| {
        let node = graph.node(id);
        let kind = match node.kind {
            NodeKind::Root(_) => SYNTHETIC,
            NodeKind::Memory => NATIVE,
            _ => OBJECT,
        };
        let lasting_id = lasting_id(graph, node, &mut even_ids).into();
        let (edges, trace) = (graph.edges(id).len() as u64, trace_id(node.stack));
        [kind, node.name.0.into(), lasting_id, node.size, edges, trace, 0]
    }))
}

/// V8's ids have 32 bits. The odd ones come from serials, and the even ones from a hash.
fn lasting_id(graph: &Graph, node: &Node, even_ids: &mut HashSet<u32>) -> u32 {
    // A `__block` variable shares its serial with its first block.
    if matches!(node.kind, NodeKind::Object | NodeKind::Block)
        && node.serial < u64::from(u32::MAX / 2)
    {
        return node.serial as u32 * 2 + 3;
    }
    let mut hasher = DefaultHasher::new();
    (node.serial, node.address, graph.text(node.name)).hash(&mut hasher);
    loop {
        let id = hasher.finish() as u32 & !1;
        if id != 0 && even_ids.insert(id) {
            return id;
        }
        even_ids.len().hash(&mut hasher);
    }
}

fn place(id: NodeId) -> u64 {
    (u64::from(id.0) + 1) * NODE_WIDTH as u64
}

/// An edge that holds nothing is weak, so that V8's tools find the retained sizes that ours do.
pub fn edges(graph: &Graph, paths: &Paths) -> impl Iterator<Item = [u64; EDGE_WIDTH]> {
    let to_roots = graph.roots().zip(1..).map(|(root, index)| [ELEMENT, index, place(root)]);
    to_roots.chain(graph.ids().flat_map(move |id| {
        let mut elements = 0..;
        graph.edges(id).iter().map(move |edge| row(edge, paths.holds(id, edge), &mut elements))
    }))
}

fn row(edge: &Edge, holds: bool, elements: &mut impl Iterator<Item = u32>) -> [u64; EDGE_WIDTH] {
    let (kind, name) = match edge.name {
        name if !holds => (WEAK, name.text().unwrap_or_default().0),
        EdgeName::Ivar(name) => (PROPERTY, name.0),
        EdgeName::Capture(name) => (CONTEXT, name.0),
        EdgeName::Association(name) => (INTERNAL, name.0),
        EdgeName::Index(index) => (ELEMENT, index),
        EdgeName::Offset(_) | EdgeName::Element(_) => (ELEMENT, elements.next().unwrap_or(0)),
    };
    [kind, name.into(), place(edge.to)]
}

fn trace_id(stack: StackId) -> u64 {
    u64::from(stack.0) + 1
}

/// Allocation stacks as V8 has them: a list of functions, and a tree of calls to those.
pub struct Traces<'a> {
    graph: &'a Graph,
    frames: IndexSet<Frame>,
}

impl<'a> Traces<'a> {
    pub fn new(graph: &'a Graph) -> Self {
        Traces { graph, frames: graph.stacks.iter().map(|(_, frame)| frame).collect() }
    }

    /// The first stands for the root of the tree.
    pub fn functions(&self) -> impl Iterator<Item = [u64; 6]> {
        std::iter::once([0; 6]).chain(self.frames.iter().zip(1..).map(|(frame, id)| {
            [id, frame.function.0.into(), frame.file.0.into(), 0, frame.line.into(), 1]
        }))
    }

    pub fn write_tree(&self, out: &mut impl Write) -> io::Result<()> {
        #[derive(Clone, Default)]
        struct Call {
            function: usize,
            count: u64,
            size: u64,
            callees: Vec<StackId>,
        }
        let mut calls = vec![Call::default()];
        for ((callers, frame), id) in self.graph.stacks.iter().zip(1..) {
            calls[callers.0 as usize].callees.push(StackId(id));
            let function = self.frames.get_index_of(&frame).map_or(0, |index| index + 1);
            calls.push(Call { function, ..Call::default() });
        }
        for node in self.graph.nodes.iter().filter(|node| node.kind.is_counted()) {
            let call = &mut calls[node.stack.0 as usize];
            (call.count, call.size) = (call.count + 1, call.size.saturating_add(node.size));
        }
        let mut open = vec![[StackId::EMPTY].iter()];
        let mut separator = "";
        while let Some(siblings) = open.last_mut() {
            if let Some(&stack) = siblings.next() {
                let Call { function, count, size, callees } = &calls[stack.0 as usize];
                write!(out, "{separator}{},{function},{count},{size},[", trace_id(stack))?;
                open.push(callees.iter());
                separator = "";
            } else {
                open.pop();
                out.write_all(b"]")?;
                separator = ",";
            }
        }
        Ok(())
    }
}
