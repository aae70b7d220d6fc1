//! The table of plain memory that `top` and `diff` end with.

use crate::arguments::Arguments;
use crate::table::{Page, headings};
use crate::words;
use arcrt_heap_graph::Graph;
use arcrt_heap_graph::queries::MemoryRow;
use serde_json::{Value, json};
use std::cmp::Reverse;

pub struct Table<'a> {
    graph: &'a Graph,
    rows: Vec<MemoryRow>,
    limit: usize,
}

impl<'a> Table<'a> {
    /// Takes rows that have the largest first.
    pub fn new(graph: &'a Graph, mut rows: Vec<MemoryRow>, arguments: &Arguments) -> Self {
        let is_wanted = arguments.filter();
        rows.retain(|row| is_wanted(&place(graph, row)));
        if arguments.choice("sort") == "count" {
            rows.sort_by_key(|row| Reverse(row.count));
        }
        Self { graph, rows, limit: arguments.limit(10) }
    }

    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    pub fn show(&self, page: &mut Page, title: &str) {
        if self.is_empty() {
            return;
        }
        page.line("");
        page.line(&format!("{title}: {}", words::size(self.rows.iter().map(|row| row.size).sum())));
        page.line("");
        let cells = |row: &MemoryRow| {
            vec![words::number(row.count), words::size(row.size), place(self.graph, row)]
        };
        let rows = self.rows.iter().take(self.limit).map(cells);
        page.table(0, 2, headings(&["Blocks", "Size", "Allocated at"]).chain(rows));
        page.note_the_rest(0, self.rows.len(), self.limit);
    }

    pub fn to_json(&self) -> Value {
        let row = |row: &MemoryRow| {
            json!({
                "count": row.count,
                "size": row.size,
                "site": words::frame_json(self.graph, row.site),
                "caller": words::frame_json(self.graph, row.caller),
            })
        };
        self.rows.iter().take(self.limit).map(row).collect()
    }
}

fn place(graph: &Graph, row: &MemoryRow) -> String {
    match row.site {
        None => "(by the runtime, or before it started)".into(),
        site if site == row.caller => words::frame(graph, site),
        site => {
            format!("{}, through {}", words::frame(graph, site), words::frame(graph, row.caller))
        }
    }
}
