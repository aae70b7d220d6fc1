//! Plain memory, by where it was allocated.

use super::sites::Sites;
use crate::IndexMap;
use crate::graph::Graph;
use crate::stacks::Frame;
use foldhash::HashMap;
use std::cmp::Reverse;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct MemoryRow {
    /// Absent for what was allocated before the process used Objective-C.
    pub site: Option<Frame>,
    /// The function that called the allocator, which may be the site.
    pub caller: Option<Frame>,
    pub count: u64,
    pub size: u64,
}

/// The largest first.
pub fn memory_by_site(graph: &Graph) -> Vec<MemoryRow> {
    let (sites, mut rows) = (Sites::new(&graph.stacks), IndexMap::default());
    for blocks in &graph.memory {
        let (site, caller) = (sites.of(blocks.stack), graph.stacks.frames(blocks.stack).next());
        let row =
            rows.entry((site, caller)).or_insert(MemoryRow { site, caller, count: 0, size: 0 });
        (row.count, row.size) = (row.count + blocks.count, row.size + blocks.size);
    }
    rows.sort_by_key(|_, row| Reverse(row.size));
    rows.into_values().collect()
}

/// How much more each site has in the newer graph, the largest first.
pub fn memory_growth(old: &Graph, new: &Graph) -> Vec<MemoryRow> {
    fn place<'a>(graph: &'a Graph, row: &MemoryRow) -> [Option<(&'a str, &'a str, u32)>; 2] {
        let spelled =
            |frame: Frame| (graph.text(frame.function), graph.text(frame.file), frame.line);
        [row.site.map(spelled), row.caller.map(spelled)]
    }
    let before: HashMap<_, _> =
        memory_by_site(old).into_iter().map(|row| (place(old, &row), row)).collect();
    let mut rows = memory_by_site(new);
    for row in &mut rows {
        let before = before.get(&place(new, row)).copied().unwrap_or_default();
        (row.count, row.size) =
            (row.count.saturating_sub(before.count), row.size.saturating_sub(before.size));
    }
    rows.retain(|row| row.size > 0);
    rows.sort_by_key(|row| Reverse(row.size));
    rows
}
