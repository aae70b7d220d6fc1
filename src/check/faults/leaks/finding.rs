//! The search's verdicts, as findings.

use super::links::Namer;
use crate::check::record::records;
use crate::check::record::stack::Stack;
use crate::check::record::symbols::{self, Frame};
use crate::check::report::{Finding, Kind};
use arcrt_findings::{LedgerLine, Level, Tally, Trace};
use arcrt_heap_graph::leaks::{Abandoned, Cycle, Held, Holding, Lost, Registry};
use arcrt_heap_graph::{NodeId, StackId};
use std::collections::BTreeMap;

const CYCLE_ADVICE: &str = "\
Make one of these references weak (for a block, capture a __weak copy of the object), or
set it to nil when the work is done.";
const LOST_ADVICE: &str = "\
Balance that reference with a release or an autorelease, in dealloc if an ivar held it.
After __bridge_retained or CFBridgingRetain, hand it back with __bridge_transfer. If the
object is meant to live for ever, keep it in a global variable.";
const LIBRARY_ADVICE: &str = "\
A library took that reference. If it did so for one of your objects, such as for an outlet,
release it in that object's dealloc. Otherwise the leak is the library's: suppress it.";
const TIMER_ADVICE: &str = "\
A repeating timer owns its target until it is invalidated, so dealloc is too late for that.
Invalidate it when the work is done, or give it a target that holds the object weakly.";
const OBSERVER_ADVICE: &str = "\
The notification centre owns the block until the observer is removed, so dealloc is too late
for that. Capture a __weak copy of the object, or remove the observer when the work is done.";
const SOURCE_ADVICE: &str = "\
A source owns its handler until it is cancelled, so dealloc is too late for that. Capture a
__weak copy of the object, or cancel the source when the work is done.";
const HALF_DEAD_ADVICE: &str = "\
Make every way through its dealloc, and through its superclasses', end in [super dealloc].";
const EXPECTED_ADVICE: &str = "\
Break one of the references that hold it. If it is an autorelease pool that holds it, drain
that before the check.";

const MOST_CLASSES: usize = 8;
const MOST_LINES: usize = 8;

pub fn frames(stack: StackId) -> Vec<Frame> {
    symbols::frames(Stack::from_id(stack.0))
}

fn trace(role: &str, title: &str, stack: StackId) -> Trace {
    Trace { role: role.into(), title: title.into(), thread: 0, frames: frames(stack) }
}

pub fn cycle(names: &Namer, cycle: &Cycle) -> Finding {
    let links = names.links(&cycle.path);
    let path = Namer::text_of_cycle(&links);
    let mut finding =
        Finding::new(Kind::Cycle, format!("a retain cycle was never freed: {path}"), CYCLE_ADVICE);
    if !cycle.is_certain {
        finding.level = Level::Warning;
        finding.notes.push("Something in it, or that holds it, also has a reference that no pointer is seen to own.".into());
    }
    let members =
        cycle.path.steps.iter().map(|step| step.repeats).sum::<usize>() + cycle.path.omitted;
    if cycle.holds.iter().map(|held| held.count).sum::<u64>() > cycle.times * members as u64 {
        finding.holds = tallies(names, &cycle.holds);
    }
    let class = links.first().map(|link| link.class.clone());
    Finding { class, path: Some(path), cycle: Some(links), ..finding }
}

pub fn lost(names: &Namer, lost: &Lost) -> Finding {
    let node = names.graph.node(lost.object);
    let owners = if lost.has_owners { "only leaked objects own" } else { "nothing owns" };
    let summary = format!("{} was never released, and {owners} it", names.noun(lost.object));
    let mut finding = Finding::new(
        Kind::Lost,
        summary,
        if lost.is_own_fault { LOST_ADVICE } else { LIBRARY_ADVICE },
    );
    let guilty = lost.unbalanced.first().map_or(node.stack, |line| line.stack);
    if guilty != node.stack {
        finding.traces.push(trace("retain", "Retained and never released", guilty));
    }
    finding.traces.push(trace("allocation", "Allocated", node.stack));
    finding.site = Frame::site(&finding.traces[0].frames).cloned();
    finding.cause =
        Some(if guilty == node.stack { "missing_release" } else { "extra_retain" }.into());
    // Wherever the objects come from, one unbalanced line is one bug.
    finding.group =
        finding.site.as_ref().map(|site| format!("{} {site}", names.class(lost.object)));
    if lost.unbalanced.len() > 1 {
        finding.ledger = ledger(names, lost.object, &lost.unbalanced);
    }
    finding.notes.extend(lost.back_pointer.map(|step| {
        format!("{} points to it, but is not seen to own it.", names.link(&step).name)
    }));
    let held: u64 = lost.holds.iter().map(|held| held.count).sum();
    finding.notes.extend((held > 0).then(|| {
        let holders =
            if lost.times == 1 { "It keeps".into() } else { format!("These {} keep", lost.times) };
        format!("{holders} {held} more object{} alive.", if held == 1 { "" } else { "s" })
    }));
    let (class, address) = (Some(names.class(lost.object)), Some(node.address as usize));
    Finding { class, address, holds: tallies(names, &lost.holds), ..finding }
}

pub fn abandoned(names: &Namer, abandoned: &Abandoned) -> Finding {
    let (keeper, cause, advice) = match abandoned.registration.registry {
        Registry::Timer => ("its own repeating timer", "timer", TIMER_ADVICE),
        Registry::Observer => ("its own observer's block", "observer", OBSERVER_ADVICE),
        Registry::DispatchSource => {
            ("its own dispatch source's handler", "dispatch_source", SOURCE_ADVICE)
        }
    };
    let (object, links) = (abandoned.path.steps[0].holder, names.links(&abandoned.path));
    let path = Namer::text_of_cycle(&links);
    let summary = format!("{} is kept only by {keeper}: {path}", names.noun(object));
    let registration = trace("registration", "Registered", abandoned.registration.stack);
    Finding {
        site: Frame::site(&registration.frames).cloned(),
        traces: vec![registration],
        cause: Some(cause.into()),
        class: Some(names.class(object)),
        path: Some(path),
        cycle: Some(links),
        ..Finding::new(Kind::Abandoned, summary, advice)
    }
}

pub fn half_dead(names: &Namer, object: NodeId) -> Finding {
    let node = names.graph.node(object);
    let summary = format!("the dealloc of {} returned without freeing it", names.noun(object));
    let mut finding = Finding::new(Kind::HalfDead, summary, HALF_DEAD_ADVICE);
    let last = records::at(node.address as usize, |_, record| {
        record.history().rfind(|it| it.lowers_count())
    });
    finding.traces.extend(
        last.flatten()
            .map(|event| trace("last_release", "Last released", StackId(event.stack().id()))),
    );
    finding.traces.push(trace("allocation", "Allocated", node.stack));
    // The fault is the class's, whoever releases its instances.
    let class = Some(names.class(object));
    Finding { group: class.clone(), class, address: Some(node.address as usize), ..finding }
}

pub fn still_alive(
    names: &Namer,
    object: NodeId,
    holding: &Holding,
    expected_at: StackId,
) -> Finding {
    let node = names.graph.node(object);
    let summary = format!(
        "{} that was expected to die is alive: {}",
        names.noun(object),
        names.text_of_holding(object, holding)
    );
    let mut finding = Finding::new(Kind::ExpectedDealloc, summary, EXPECTED_ADVICE);
    finding.traces = vec![
        trace("expectation", "Expected to die", expected_at),
        trace("allocation", "Allocated", node.stack),
    ];
    finding.site = Frame::site(&finding.traces[0].frames).cloned();
    finding.held_by = holding.path().map(|path| names.links(path)).unwrap_or_default();
    finding.ledger = ledger(names, object, names.graph.ledger(object));
    Finding { class: Some(names.class(object)), address: Some(node.address as usize), ..finding }
}

pub fn ledger(
    names: &Namer,
    object: NodeId,
    lines: &[arcrt_heap_graph::LedgerLine],
) -> Vec<LedgerLine> {
    let line = |line: &arcrt_heap_graph::LedgerLine| LedgerLine {
        action: if line.stack == names.graph.node(object).stack { "alloc" } else { "retain" }
            .into(),
        change: line.count.into(),
        frames: frames(line.stack),
        note: None,
    };
    lines.iter().take(MOST_LINES).map(line).collect()
}

fn tallies(names: &Namer, holds: &[Held]) -> Vec<Tally> {
    let mut by_class = BTreeMap::<_, Tally>::new();
    for held in holds {
        let class = names.class(held.example);
        let tally = by_class.entry(class.clone()).or_insert(Tally { class, ..Tally::default() });
        (tally.count, tally.bytes) = (tally.count + held.count, tally.bytes + held.bytes);
    }
    let mut tallies: Vec<_> = by_class.into_values().collect();
    tallies.sort_by_key(|tally| std::cmp::Reverse(tally.count));
    if tallies.len() > MOST_CLASSES {
        let rest = tallies.split_off(MOST_CLASSES - 1);
        let (count, bytes) =
            (rest.iter().map(|it| it.count).sum(), rest.iter().map(|it| it.bytes).sum());
        tallies.push(Tally {
            class: format!("of {} other classes", rest.len()),
            count,
            bytes,
            site: None,
        });
    }
    tallies
}
