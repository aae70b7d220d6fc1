//! The evidence for what holds an object, for `arcrt_describe` and `--explain`.

use super::finding;
use super::links::Namer;
use crate::check::record::symbols::Frame;
use arcrt_heap_graph::leaks::{Evidence, Holding, Path, Search, Step};
use arcrt_heap_graph::{NodeId, Ownership};

const MOST_LINES: usize = 12;

pub fn lines(
    names: &Namer,
    search: &Search,
    object: NodeId,
    holding: Option<&(Holding, Path)>,
) -> Vec<String> {
    let mut lines = vec![format!("held by: {}", names.text_of_holding(object, holding))];
    let pointers = search.pointers_to(object);
    lines.push(format!("pointers to it: {}", pointers.len()));
    let mut texts =
        pointers.iter().map(|(step, evidence)| pointer(names, step, *evidence)).peekable();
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
    for (line, shown) in ledger.iter().zip(finding::ledger(names, object, ledger)) {
        let site = Frame::site(&shown.frames).map_or("the runtime".into(), Frame::to_string);
        let through = shown.frames.first().map(Frame::to_string).filter(|it| *it != site);
        let through = through.map(|frame| format!(", through {frame}")).unwrap_or_default();
        let note = if search.is_unmatched(object, line.stack) { " (no sure holder)" } else { "" };
        lines.push(format!("  {:+3} {:<6} {site}{through}{note}", shown.change, shown.action));
    }
    lines
}

fn pointer(names: &Namer, step: &Step, evidence: Evidence) -> String {
    let link = names.link(step);
    let holder = names.graph.node(step.holder);
    let address =
        if holder.kind.is_root() { String::new() } else { format!(" ({:#x})", holder.address) };
    let claim = match step.ownership {
        Ownership::Possible => "may own it",
        ownership if ownership.owns() => "owns it",
        _ => "does not own it",
    };
    let reason = match (step.ownership, evidence) {
        (Ownership::Declared | Ownership::Retained(_), _) => {
            "it is strong, or was seen being stored"
        }
        (Ownership::Never, _) => "it is declared weak or assign",
        (_, Evidence::Against) => "its holder's code made none of the retains",
        (Ownership::Unknown, _) => "other pointers have better claims, or it usually owns nothing",
        (_, Evidence::Nothing) => "nothing ties it to a retain",
        (_, Evidence::Handed) => "a reference may have been handed to this memory",
        (_, Evidence::Nearby) => "its holder's code was near a retain",
        (_, Evidence::Variable) => "the code that made a retain can assign it",
        (_, Evidence::Member) => "its holder retains what it points to",
        (_, Evidence::Method) => "a method of its holder made a retain",
        (_, Evidence::Setter) => "the code that fills it made a retain",
    };
    let made = link.made_at.map(|site| format!(", set at {site}")).unwrap_or_default();
    format!("  {}{address} {claim}{made}: {reason}", link.name)
}
