//! `arcrt-heap diff`.

use crate::arguments::Arguments;
use crate::progress::Progress;
use crate::table::{Page, headings};
use crate::{load, memory, words};
use arcrt_heap_graph::Graph;
use arcrt_heap_graph::queries::{self, ClassChange, Origin};
use arcrt_heap_graph::snapshot::Process;
use serde_json::{Value, json};
use std::cmp::Reverse;
use std::path::PathBuf;

pub fn run(arguments: &Arguments, progress: &Progress) -> Result<String, String> {
    let paths: [PathBuf; 2] = [arguments.get("OLD"), arguments.get("NEW")];
    let [old, new] = load::two(&paths[0], &paths[1], progress)?;
    let seconds = seconds_between(&old.process, &new.process, &paths)?;
    let graph = &new.graph;
    let mut changes = queries::diff(&old.graph, graph);
    let (is_wanted, by_count) = (arguments.filter(), arguments.choice("sort") == "count");
    for change in &mut changes {
        if !is_wanted(graph.text(change.class)) {
            change
                .origins
                .retain(|origin| describe(graph, origin).iter().any(|text| is_wanted(text)));
        }
    }
    changes.retain(|change| !change.origins.is_empty());
    changes.sort_by_key(|change| {
        let first = if by_count { change.count() } else { change.size() };
        (Reverse(first), graph.text(change.class))
    });
    let count: u64 = changes.iter().map(ClassChange::count).sum();
    let size: u64 = changes.iter().map(ClassChange::size).sum();
    let limit = arguments.limit(10);
    let shown = &changes[..changes.len().min(limit)];
    let memory = memory::Table::new(graph, queries::memory_growth(&old.graph, graph), arguments);
    if arguments.has("json") {
        let classes = Value::from_iter(shown.iter().map(|change| to_json(graph, change)));
        let members = json!({"seconds": seconds, "objects": count, "size": size, "classes": classes, "memory": memory.to_json()});
        return Ok(words::document(&new, members));
    }

    let mut page = Page::new();
    let (count, size) = (words::count(count, "object"), words::size(size));
    page.line(&format!("Made in the {seconds:.1} s between, and still alive: {count} in {size}"));
    if !shown.is_empty() {
        let origins = if limit == usize::MAX { limit } else { 2 };
        let rows = shown.iter().flat_map(|change| rows(graph, change, origins));
        page.line("");
        page.table(0, 3, headings(&["New", "Size", "Gone", "Class"]).chain(rows));
        page.note_the_rest(0, changes.len(), shown.len());
    }
    memory.show(&mut page, "Growth of plain memory, with the buffers of those objects");
    Ok(page.text)
}

/// An object's identity lasts only as long as its process.
fn seconds_between(old: &Process, new: &Process, paths: &[PathBuf; 2]) -> Result<f64, String> {
    let [first, second] = paths.each_ref().map(|path| path.display());
    if (old.pid, old.started) != (new.pid, new.started) {
        let (old, new) = (old.pid, new.pid);
        return Err(format!(
            "{first} and {second} are of different processes ({old} and {new}), which share no objects"
        ));
    }
    let micros = new.age.checked_sub(old.age);
    let micros =
        micros.ok_or(format!("{first} was taken after {second}; name the earlier first"))?;
    Ok(micros as f64 / 1e6)
}

fn describe(graph: &Graph, origin: &Origin) -> [String; 2] {
    [words::frame(graph, origin.site), words::holder(graph, origin.holder)]
}

fn rows(graph: &Graph, change: &ClassChange, most_origins: usize) -> Vec<Vec<String>> {
    let note = |text: String| vec![String::new(), String::new(), String::new(), text];
    let mut rows = vec![vec![
        words::number(change.count()),
        words::size(change.size()),
        words::number(change.gone),
        graph.text(change.class).into(),
    ]];
    for origin in change.origins.iter().take(most_origins) {
        let [site, holder] = describe(graph, origin);
        let share = match change.origins.len() {
            1 => String::new(),
            _ => format!("{} ", words::number(origin.count)),
        };
        rows.push(note(format!("  {share}made at {site}")));
        rows.push(note(format!("  {:1$}held by {holder}", "", share.len())));
    }
    let rest: u64 = change.origins.iter().skip(most_origins).map(|origin| origin.count).sum();
    rows.extend(
        (rest > 0).then(|| note(format!("  {} made or held elsewhere", words::number(rest)))),
    );
    rows
}

fn to_json(graph: &Graph, change: &ClassChange) -> Value {
    let origins = change.origins.iter().map(|origin| {
        json!({
            "count": origin.count,
            "size": origin.size,
            "site": words::frame_json(graph, origin.site),
            "holder": words::holder(graph, origin.holder),
        })
    });
    json!({
        "class": graph.text(change.class),
        "count": change.count(),
        "size": change.size(),
        "gone": change.gone,
        "origins": Value::from_iter(origins),
    })
}
