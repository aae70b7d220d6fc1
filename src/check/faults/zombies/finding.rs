//! The finding about a dead object.

use super::Grave;
use super::causes::{Cause, Evidence};
use super::misuse::Misuse;
use crate::check::record::event::{Action, Event};
use crate::check::record::history::Record;
use crate::check::record::ledger::{Bookkeeper, Line};
use crate::check::record::stack::Moment;
use crate::check::record::symbols::methods::Methods;
use crate::check::record::{dangling, introspect, symbols};
use crate::check::report::{self, Finding, Known, Occurrence};
use crate::class::selectors;
use crate::memory::deferral;
use crate::object::Object;
use crate::sys::arch::stack_pointer;
use arcrt_findings::{Frame, LedgerLine, Trace};
use std::cmp::Reverse;

const MOST_LINES: usize = 12;

pub fn note(object: Object, grave: Option<&Grave>, misuse: Misuse, now: Moment) -> Known {
    let moment = |event: Option<Event>| event.map_or(Moment::default(), Event::moment);
    let birth = moment(grave.map(|grave| grave.record.allocation()));
    let death = moment(grave.and_then(|grave| grave.record.death()));
    let selector = match misuse {
        Misuse::Message(selector) => selectors::name(selector).as_ptr().addr(),
        _ => 0,
    };
    let class = grave.and_then(|grave| grave.record.class_at_death);
    let detail = class.map_or(0, |class| class.address()) ^ selector.rotate_left(24);
    let (stacks, here) = ([now, birth, death].map(|moment| moment.stack), stack_pointer());
    report::note(Occurrence { kind: misuse.kind(), stacks, detail }, || {
        let class = class.and_then(introspect::vouch_for);
        let summary = misuse.summary(&introspect::noun(class));
        let mut finding = Finding {
            class: class.map(introspect::class_name),
            selector: misuse.selector(),
            address: Some(object.address()),
            ..Finding::new(misuse.kind(), summary, "")
        };
        if !matches!(misuse, Misuse::DiedInPool | Misuse::Written(_)) {
            finding.traces.push(trace_of_use(misuse, now));
        }
        if let Some(grave) = grave {
            explain(&mut finding, grave, misuse, now, here);
        }
        if let (Some(class), Misuse::Written(offset) | Misuse::Accessed(_, offset)) =
            (class, misuse)
        {
            finding.variable = Some(format!("{class}.{}", introspect::field_name(class, offset)));
            finding.notes.insert(
                0,
                format!("The place is {class}.{}.", introspect::field_name(class, offset)),
            );
        }
        if let Misuse::Written(_) = misuse {
            finding.advice = crate::check::faults::blocks::RUN_WITH_GUARD.into();
        }
        finding
    })
}

fn trace_of_use(misuse: Misuse, now: Moment) -> Trace {
    let sent = symbols::selector_sent(now.stack);
    match misuse {
        // The call that is on top of the stack is the use itself, and has led to no function.
        Misuse::Message(selector)
            if sent.is_some_and(|it| it.index() == selectors::key(selector).index()) =>
        {
            report::trace("use", "This use", now)
        }
        Misuse::Call => report::trace("use", "This use", now),
        _ => trace_of_event("use", "This use", now),
    }
}

fn trace_of_event(role: &str, title: &str, moment: Moment) -> Trace {
    let frames = symbols::frames_of_event(moment.stack);
    Trace { role: role.into(), title: title.into(), thread: moment.thread.into(), frames }
}

fn explain(
    finding: &mut Finding,
    grave: &Grave,
    misuse: Misuse,
    now: Moment,
    stack_pointer: usize,
) {
    let record = &grave.record;
    let (lines, suspect) = unbalanced(record);
    let holder = dangling::nearby(grave.object.address(), stack_pointer);
    let methods = Methods::current();
    let evidence = Evidence {
        misuse,
        now,
        record,
        death: record.death(),
        holder: holder.as_ref(),
        suspect: suspect.map(|line| line.event),
        is_late: deferral::is_running_late(),
        methods: &methods,
    };
    let cause = evidence.cause();
    finding.cause = cause.map(|cause| cause.name().into());
    finding.advice = cause.map(|cause| evidence.advice(cause)).unwrap_or_default();
    if let Some(holder) = evidence.holder {
        finding.notes.push(format!("{} still points to it.", holder.name));
        finding.variable = Some(holder.name.clone());
    }
    if let Some(line) = suspect.filter(|_| cause == Some(Cause::ExtraRelease)) {
        let action = line.event.action().name();
        let note = |site| format!("No retain answers the {action} at {site}.");
        finding.notes.extend(Frame::site(&symbols::frames_of_event(line.stack())).map(note));
    }
    add_stacks(finding, &evidence);
    let mut add = |role, title, stack| {
        finding.traces.push(trace_of_event(role, title, Moment { stack, thread: 0 }))
    };
    match cause {
        Some(Cause::KeptDuringDealloc(stack)) => {
            add("retain", "Retained during its dealloc", stack)
        }
        Some(Cause::SharedByCopy(stack)) => add("copy", "Shared by NSCopyObject", stack),
        _ => {}
    }
    finding.ledger = lines.iter().take(MOST_LINES).map(ledger_line).collect();
    let entry = |(event, count): (Event, i64)| report::Event {
        action: event.action().name().into(),
        thread: event.thread().into(),
        count: count.clamp(0, u8::MAX.into()) as u8,
        frames: symbols::frames_of_event(event.stack()),
    };
    finding.history = record.counted_history().into_iter().map(entry).collect();
}

/// The ledger's lines, and the release that is most likely guilty, which is also the first.
fn unbalanced(record: &Record) -> (Vec<Line>, Option<Line>) {
    let ledger = record.ledger();
    let books = Bookkeeper::default();
    let mut lines = books.unbalanced(ledger).lines().to_vec();
    // Of several suspects the rarest comes first, since a bug strikes seldom.
    lines.sort_by_key(|line| (Reverse(books.is_suspect(line)), line.count > 0, line.count.abs()));
    let suspect = lines.first().copied().filter(|line| books.is_suspect(line));
    (lines, suspect)
}

fn add_stacks(finding: &mut Finding, &Evidence { record, death, misuse, .. }: &Evidence) {
    let mut add = |role, title, event: Event| {
        finding.traces.push(trace_of_event(role, title, event.moment()));
    };
    let action = death.map(Event::action);
    let title = match action {
        Some(Action::Drain) => "Last released by a pool",
        Some(Action::Dispose) => "Freed",
        _ => "Last released",
    };
    death.inspect(|&death| add("last_release", title, death));
    if action == Some(Action::Drain) || matches!(misuse, Misuse::DiedInPool) {
        let autorelease = record.history().rfind(|event| event.action() == Action::Autorelease);
        autorelease.inspect(|&event| add("autorelease", "Autoreleased", event));
    }
    add("allocation", "Allocated", record.allocation());
}

pub fn ledger_line(line: &Line) -> LedgerLine {
    LedgerLine {
        action: line.event.action().name().into(),
        change: line.count.into(),
        // A returned reference is the caller's.
        frames: match line.event.action() {
            Action::Return if line.count > 0 => symbols::frames(line.stack()),
            _ => symbols::frames_of_event(line.stack()),
        },
        note: line.event.is_lasting_store().then(|| "by a strong store".into()),
    }
}
