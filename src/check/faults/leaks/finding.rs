//! The search's verdicts, as findings.

use super::causes;
use super::links::Namer;
use crate::check::record::records;
use crate::check::record::stack::Stack;
use crate::check::record::symbols::{self, Frame};
use crate::check::report::{Finding, Kind};
use arcrt_findings::{LedgerLine, Level, Tally, Trace};
use arcrt_heap_graph::leaks::{
    Abandoned, Call, Cycle, Doubt, Holding, Holdings, Path, Registry, Verdict,
};
use arcrt_heap_graph::{NodeId, StackId};
use std::collections::BTreeMap;

const CYCLE_ADVICE: &str = "\
Make one of these references weak (for a block, capture a __weak copy of the object), or
set it to nil when the work is done.";
const TIMER_ADVICE: &str = "\
A repeating timer owns its target until it is invalidated, so dealloc is too late for that.
Invalidate it when the work is done, or give it a target that holds the object weakly.";
const OBSERVER_ADVICE: &str = "\
The notification centre owns the block until the observer is removed, so dealloc is too late
for that. Capture a __weak copy of the object, or remove the observer when the work is done.";
const SOURCE_ADVICE: &str = "\
A source owns its handler until it is cancelled, so dealloc is too late for that. Capture a
__weak copy of the object, or cancel the source when the work is done.";
const THREAD_ADVICE: &str = "\
A thread owns its target until it ends, so dealloc is too late to stop it. Stop it when the
work is done, or give it a target that holds the object weakly.";
const PERFORM_ADVICE: &str = "\
A delayed perform owns its target, so dealloc is too late to cancel it. When the work is done,
call +[NSObject cancelPreviousPerformRequestsWithTarget:], or stop asking for the next.";
const HALF_DEAD_ADVICE: &str = "\
Make every way through its dealloc, and through its superclasses', end in [super dealloc].";
const REPLACEMENT_ADVICE: &str = "\
That code has been put in the place of a class's dealloc. Make every way through it call the
original implementation.";
const EXPECTED_ADVICE: &str = "\
Break one of the references that hold it. If it is an autorelease pool that holds it, drain
that before the check.";

const MOST_CLASSES: usize = 8;
const MOST_LINES: usize = 8;

pub fn frames(stack: StackId) -> Vec<Frame> {
    symbols::frames(Stack::from_id(stack.0))
}

pub fn trace(role: &str, title: &str, stack: StackId) -> Trace {
    Trace { role: role.into(), title: title.into(), thread: 0, frames: frames(stack) }
}

/// The line of one of a stack's calls.
pub fn site_of_call(stack: StackId, call: &Call) -> Option<Frame> {
    let stack = Stack::from_id(stack.0);
    let frame = stack.outwards().find(|it| it.return_address() as u64 == call.address)?;
    match stack.own() == Some(frame) {
        true => symbols::site(stack),
        false => Frame::site(&symbols::describe(frame.return_address() - 1)).cloned(),
    }
}

/// Sets its level, and says why if that is in doubt.
pub fn with_verdict(mut finding: Finding, verdict: Verdict) -> Finding {
    finding.level = match verdict {
        Verdict::Error => Level::Error,
        Verdict::Warning => Level::Warning,
        Verdict::HeldBack(doubt) => {
            let reason = match doubt {
                Doubt::PerhapsHeld => "a pointer that is in use may own it, or what holds it",
                Doubt::Running => "a function or a thread that is still running may have it",
                Doubt::ClassSetup => "it happened while a class was being set up",
                Doubt::Library => "a library lost it, and not over and over (see --own)",
                Doubt::BackgroundJob => "it may be meant to run in the background",
            };
            finding.notes.insert(0, format!("Held back, since {reason}."));
            finding.advice.clear();
            Level::HeldBack
        }
    };
    finding
}

pub fn cycle(names: &Namer, cycle: &Cycle) -> Finding {
    let links = names.links(&cycle.path);
    let path = Namer::text_of_cycle(&links);
    let mut finding =
        Finding::new(Kind::Cycle, format!("a retain cycle was never freed: {path}"), CYCLE_ADVICE);
    if cycle.verdict == Verdict::Warning {
        finding.notes.push("It is not proven, since another pointer may own a part of it.".into());
    }
    let members =
        cycle.path.steps.iter().map(|step| step.repeats).sum::<usize>() + cycle.path.omitted;
    let objects =
        cycle.holds.iter().filter(|held| names.graph.node(held.example).kind.is_counted());
    if objects.map(|held| held.count).sum::<u64>() > cycle.times * members as u64 {
        finding.holds = tallies(names, &cycle.holds);
    }
    // The site tells apart the cycles that different lines have closed.
    finding.site = match &cycle.closed_by {
        Some((retain, call)) => site_of_call(*retain, call),
        None => links.iter().rev().filter_map(|link| link.made_at.clone()).find(Frame::is_own_code),
    };
    finding.bytes = Some(cycle.holds.iter().map(|held| held.bytes).sum());
    let class = links.first().map(|link| link.class.clone());
    with_verdict(Finding { class, path: Some(path), cycle: Some(links), ..finding }, cycle.verdict)
}

pub fn abandoned(names: &Namer, abandoned: &Abandoned) -> Finding {
    let (keeper, cause, advice) = match abandoned.registration.registry {
        Registry::Timer => ("repeating timer", "timer", TIMER_ADVICE),
        Registry::Observer => ("observer's block", "observer", OBSERVER_ADVICE),
        Registry::DispatchSource => ("dispatch source's handler", "dispatch_source", SOURCE_ADVICE),
        Registry::Thread => ("thread", "thread", THREAD_ADVICE),
        Registry::DelayedPerform => ("repeated delayed perform", "delayed_perform", PERFORM_ADVICE),
    };
    let (object, links) = (abandoned.object, names.links(&abandoned.path));
    let path = Namer::text(&links, &names.class(object));
    let summary = format!("{} is kept only by its own {keeper}: {path}", names.noun(object));
    let registration = trace("registration", "Registered", abandoned.registration.stack);
    let mut finding = Finding {
        site: Frame::site(&registration.frames).cloned(),
        traces: vec![registration],
        cause: Some(cause.into()),
        class: Some(names.class(object)),
        path: Some(path),
        bytes: Some(abandoned.times * names.graph.node(object).size),
        ..Finding::new(Kind::Abandoned, summary, advice)
    };
    match abandoned.path.steps[0].holder == object {
        true => finding.cycle = Some(links),
        false => finding.held_by = links,
    }
    with_verdict(finding, abandoned.verdict)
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
    if let Some(replacement) = causes::replacement_dealloc(node.address as usize) {
        (finding.site, finding.advice) = (Some(replacement), REPLACEMENT_ADVICE.into());
        finding.cause = Some("replaced_dealloc".into());
    }
    // The fault is the class's, whoever releases its instances.
    let class = Some(names.class(object));
    Finding { group: class.clone(), class, address: Some(node.address as usize), ..finding }
}

pub fn still_alive(
    names: &Namer,
    object: NodeId,
    holding: Option<&(Holding, Path)>,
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
    finding.held_by = holding.map(|(_, path)| names.links(path)).unwrap_or_default();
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

pub fn tallies(names: &Namer, holds: &Holdings) -> Vec<Tally> {
    let mut by_class = BTreeMap::<_, Tally>::new();
    for held in holds.iter() {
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
