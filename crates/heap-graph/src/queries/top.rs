//! What the heap is made of.

use super::retained::Retained;
use super::sites::Sites;
use crate::IndexMap;
use crate::graph::Graph;
use crate::model::{Node, NodeKind};
use crate::names::Name;
use crate::stacks::Frame;
use std::collections::HashSet;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Row {
    pub class: Name,
    pub site: Option<Frame>,
    pub count: u64,
    pub size: u64,
    pub retained: u64,
    /// How many were made and how many freed, in a row for a whole class.
    pub tally: Option<(u64, u64)>,
}

type Rows = IndexMap<(Name, Option<Frame>), Row>;

/// A row for each class that has, or has had, an instance.
pub fn by_class(graph: &Graph) -> Vec<Row> {
    let mut rows = group(graph, |_| None);
    for tally in &graph.tallies {
        let blank = Row { class: tally.class, ..Row::default() };
        let (made, freed) =
            rows.entry((tally.class, None)).or_insert(blank).tally.get_or_insert_default();
        (*made, *freed) = (made.saturating_add(tally.made), freed.saturating_add(tally.freed));
    }
    rows.into_values().collect()
}

/// A row for each class at each site where its live instances were allocated.
pub fn by_site(graph: &Graph) -> Vec<Row> {
    let sites = Sites::new(&graph.stacks);
    let mut rows = group(graph, |node| sites.of(node.stack));
    // Plain memory has a table of its own.
    if !graph.memory.is_empty() {
        let memory = graph.nodes.iter().filter(|node| node.kind == NodeKind::Memory);
        let names = HashSet::<_>::from_iter(memory.map(|node| node.name));
        rows.retain(|(class, _), _| !names.contains(class));
    }
    rows.into_values().collect()
}

fn group(graph: &Graph, site: impl Fn(&Node) -> Option<Frame>) -> Rows {
    let mut rows = Rows::default();
    let mut count = |node: &Node| {
        let (class, site) = (node.name, site(node));
        let entry = rows.entry((class, site));
        let index = entry.index() as u32;
        let row = entry.or_insert(Row { class, site, ..Row::default() });
        (row.count, row.size) = (row.count + 1, row.size + node.size);
        index
    };
    let places: Vec<_> =
        graph.nodes.iter().map(|node| (!node.kind.is_root()).then(|| count(node))).collect();
    let retained =
        Retained::new(graph).of_groups(rows.len(), |id| Some(places[id.index()]? as usize));
    rows.values_mut().zip(retained).for_each(|(row, retained)| row.retained = retained);
    rows
}
