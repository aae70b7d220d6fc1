//! Which objects a question is about.

use arcrt_heap_graph::{Graph, Name, Node, NodeId};
use std::collections::BTreeSet;

pub struct Target {
    pub class: Name,
    /// Empty if every instance of the class has been freed.
    pub objects: Vec<NodeId>,
    pub is_address: bool,
}

pub fn find(graph: &Graph, typed: &str) -> Result<Target, String> {
    let select = |is_wanted: &dyn Fn(&Node) -> bool| -> Vec<NodeId> {
        let is_wanted = |node: &Node| !node.kind.is_root() && is_wanted(node);
        graph.ids().filter(|&id| is_wanted(graph.node(id))).collect()
    };
    for class in [typed, typed.trim()].into_iter().filter_map(|text| graph.names.find(text)) {
        let objects = select(&|node| node.name == class);
        if !objects.is_empty() || graph.tallies.iter().any(|tally| tally.class == class) {
            return Ok(Target { class, objects, is_address: false });
        }
    }
    let address = parse_address(typed.trim()).ok_or_else(|| unknown_class(graph, typed.trim()))?;
    let objects = select(&|node| node.address == address);
    let first =
        objects.first().ok_or_else(|| format!("no object in the snapshot is at {address:#x}"))?;
    Ok(Target { class: graph.node(*first).name, objects, is_address: true })
}

/// No class starts with a digit, so the `0x` may be left out.
fn parse_address(text: &str) -> Option<u64> {
    let text =
        text.starts_with(|first: char| first.is_ascii_digit()).then(|| text.to_lowercase())?;
    u64::from_str_radix(text.strip_prefix("0x").unwrap_or(&text), 16).ok()
}

fn unknown_class(graph: &Graph, typed: &str) -> String {
    const SUGGESTIONS: usize = 3;
    let live = graph.ids().map(|id| graph.node(id)).filter(|node| !node.kind.is_root());
    let mut classes = BTreeSet::from_iter(graph.tallies.iter().map(|tally| tally.class));
    classes.extend(live.map(|node| node.name));
    let wanted = typed.to_lowercase();
    let likeness = |name: &str| {
        let name = name.to_lowercase();
        let bonus = if name.contains(&wanted) { 0.5 } else { 0.0 };
        strsim::normalized_damerau_levenshtein(&name, &wanted) + bonus
    };
    let names = classes.into_iter().map(|class| graph.text(class));
    let mut near: Vec<_> = names.map(|name| (likeness(name), name)).collect();
    near.sort_by(|a, b| b.0.total_cmp(&a.0));
    let near = near.iter().take(SUGGESTIONS).filter(|(likeness, _)| *likeness >= 0.4);
    match Vec::from_iter(near.map(|&(_, name)| name)).join(", ") {
        none if none.is_empty() => {
            format!("the snapshot has no class {typed}; `arcrt-heap top` lists those it has")
        }
        near => format!("the snapshot has no class {typed}; the nearest are: {near}"),
    }
}
