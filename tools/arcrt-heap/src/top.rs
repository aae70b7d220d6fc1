//! `arcrt-heap top`.

use crate::arguments::Arguments;
use crate::progress::Progress;
use crate::table::{Page, headings};
use crate::{load, memory, words};
use arcrt_heap_graph::Graph;
use arcrt_heap_graph::queries::{self, Row};
use serde_json::{Value, json};
use std::cmp::Reverse;

pub fn run(arguments: &Arguments, progress: &Progress) -> Result<String, String> {
    let snapshot = load::one(arguments.get("FILE"), progress)?;
    let (graph, by_site) = (&snapshot.graph, arguments.choice("by") == "site");
    let mut rows = if by_site { queries::by_site(graph) } else { queries::by_class(graph) };
    let (is_wanted, sort) = (arguments.filter(), arguments.choice("sort"));
    rows.retain(|row| {
        is_wanted(graph.text(row.class)) || by_site && is_wanted(&words::frame(graph, row.site))
    });
    rows.sort_by_key(|row| {
        let first = match sort.as_str() {
            "count" => row.count,
            "size" => row.size,
            _ => row.retained,
        };
        (Reverse((first, row.size, row.tally)), graph.text(row.class))
    });
    let shown = &rows[..rows.len().min(arguments.limit(20))];

    let nodes = || graph.ids().map(|id| graph.node(id));
    let objects = nodes().filter(|node| node.kind.is_counted()).count() as u64;
    let size: u64 = nodes().filter(|node| node.kind.is_counted()).map(|node| node.size).sum();
    let other_size = nodes().map(|node| node.size).sum::<u64>() - size;
    let memory = memory::Table::new(graph, queries::memory_by_site(graph), arguments);
    if arguments.has("json") {
        let mut members = json!({"objects": objects, "size": size, "other_size": other_size});
        members[if by_site { "sites" } else { "classes" }] =
            shown.iter().map(|row| to_json(graph, row, by_site)).collect();
        members["memory"] = memory.to_json();
        return Ok(words::document(&snapshot, members));
    }

    let mut page = Page::new();
    let program = snapshot.process.program.rsplit('/').next().unwrap_or_default();
    page.line(&format!(
        "{program}[{}]: {} in {}, and {} of other memory",
        snapshot.process.pid,
        words::count(objects, "object"),
        words::size(size),
        words::size(other_size),
    ));
    page.line("");
    let cells = shown.iter().map(|row| cells(graph, row, by_site));
    if shown.is_empty() {
        page.line(if memory.is_empty() { "Nothing matches." } else { "No object matches." });
    } else if by_site {
        page.table(
            0,
            3,
            headings(&["Count", "Size", "Retained", "Class", "Allocated at"]).chain(cells),
        );
    } else {
        page.table(
            0,
            5,
            headings(&["Count", "Size", "Retained", "Made", "Freed", "Class"]).chain(cells),
        );
    }
    page.note_the_rest(0, rows.len(), shown.len());
    memory.show(&mut page, "All plain memory, with the buffers that count in their objects' sizes");
    Ok(page.text)
}

fn cells(graph: &Graph, row: &Row, by_site: bool) -> Vec<String> {
    let mut cells =
        vec![words::number(row.count), words::size(row.size), words::size(row.retained)];
    let class = graph.text(row.class).into();
    match row.tally {
        _ if by_site => cells.extend([class, words::frame(graph, row.site)]),
        Some((made, freed)) => cells.extend([words::number(made), words::number(freed), class]),
        None => cells.extend(["-".into(), "-".into(), class]),
    }
    cells
}

fn to_json(graph: &Graph, row: &Row, by_site: bool) -> Value {
    let mut members = json!({
        "class": graph.text(row.class),
        "count": row.count,
        "size": row.size,
        "retained": row.retained,
    });
    if by_site {
        members["site"] = words::frame_json(graph, row.site);
    } else {
        members["made"] = row.tally.map(|(made, _)| made).into();
        members["freed"] = row.tally.map(|(_, freed)| freed).into();
    }
    members
}
