//! What the checks add to `arcrt_describe`.

use super::finding;
use super::links::Namer;
use crate::check::record::symbols::Frame;
use arcrt_heap_graph::leaks::{Search, Step};
use arcrt_heap_graph::{NodeId, Ownership};

const MOST_LINES: usize = 12;

pub fn lines(names: &Namer, search: &mut Search, object: NodeId) -> Vec<String> {
    let mut lines =
        vec![format!("held by: {}", names.text_of_holding(object, &search.explain(object)))];
    let pointers = search.pointers_to(object);
    lines.push(format!("pointers to it: {}", pointers.len()));
    let mut texts = pointers.iter().map(|step| pointer(names, step)).peekable();
    for _ in 0..MOST_LINES {
        let Some(text) = texts.next() else { break };
        let times = 1 + std::iter::from_fn(|| texts.next_if_eq(&text)).count();
        lines.push(if times > 1 { format!("{text} ({times} times)") } else { text });
    }
    lines.extend((texts.len() > 0).then(|| format!("  and {} more", texts.len())));

    lines.push("allocated:".into());
    lines.extend(
        finding::frames(names.graph.node(object).stack).iter().map(|frame| format!("  {frame}")),
    );
    let ledger = names.graph.ledger(object);
    lines.push(format!(
        "outstanding retains: {}",
        ledger.iter().map(|line| i64::from(line.count)).sum::<i64>()
    ));
    lines.extend(finding::ledger(names, object, ledger).iter().map(|line| {
        let site = Frame::site(&line.frames).map_or("the runtime".into(), Frame::to_string);
        format!("  {:+3} {:<6} {site}", line.change, line.action)
    }));
    lines
}

fn pointer(names: &Namer, step: &Step) -> String {
    let link = names.link(step);
    let holder = names.graph.node(step.holder);
    let address =
        if holder.kind.is_root() { String::new() } else { format!(" ({:#x})", holder.address) };
    let claim = match step.ownership {
        Ownership::Declared | Ownership::Retained(_) => "owns it",
        Ownership::Likely => "may own it",
        Ownership::Unknown | Ownership::Never => "does not own it",
    };
    let made = link.made_at.map(|site| format!(", set at {site}")).unwrap_or_default();
    format!("  {}{address} {claim}{made}", link.name)
}
