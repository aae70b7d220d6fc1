//! The paths of `why`, for Graphviz.

use crate::words;
use arcrt_heap_graph::Graph;
use arcrt_heap_graph::queries::{Answer, RouteId, Step};
use std::collections::{BTreeMap, BTreeSet};

/// Graphviz gives a meaning to backslashes and to HTML's entities.
fn quoted(text: &str) -> String {
    let text = words::printable(text).replace('\\', "\\\\").replace('"', "\\\"");
    format!("\"{}\"", text.replace('&', "&amp;"))
}

pub fn draw(graph: &Graph, answer: &Answer, limit: usize) -> String {
    let routes = &answer.routes;
    let mut counts: BTreeMap<RouteId, Option<u64>> = BTreeMap::new();
    let mut loops = BTreeSet::new();
    for group in answer.groups.iter().take(limit) {
        counts.insert(group.route, Some(group.count));
        routes
            .steps_back(group.route)
            .for_each(|(before, _)| _ = counts.entry(before).or_default());
        loops.extend(answer.loops(group));
    }
    let mut lines = vec!["digraph why {".into(), "  node [shape=box];".into()];
    let arrow = |from: RouteId, to: RouteId, label: &str, style: &str| {
        format!("  n{} -> n{} [label={}{style}];", from.0, to.0, quoted(label))
    };
    for (&route, count) in &counts {
        let (name, kind) = routes.end(route);
        let name = graph.text(name);
        let (label, style) = match count {
            Some(count) => (format!("{name} ({})", words::number(*count)), ", style=bold"),
            None => (name.into(), if kind.is_root() { ", shape=ellipse" } else { "" }),
        };
        lines.push(format!("  n{} [label={}{style}];", route.0, quoted(&label)));
        if let Some((before, step)) = routes.last_step(route) {
            lines.push(arrow(before, route, words::edge(graph, step).trim_start_matches('.'), ""));
        }
    }
    for (route, steps) in loops {
        let steps = Vec::from_iter(steps.iter().map(|&step: &Step| words::step(graph, step)));
        lines.push(arrow(route, route, &steps.join(words::ARROW), ", style=dashed"));
    }
    lines.join("\n") + "\n}\n"
}
