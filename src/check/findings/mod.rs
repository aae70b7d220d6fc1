//! Reporting: each finding is shown at once, since the program may crash next, and its repeats
//! are counted.

mod finding;
pub mod log;

pub use finding::{Cycle, Finding, Link, Trace};

use super::settings::{self, Check};
use super::stack::{Stack, with_room};
use super::thread::Undisturbed;
use crate::sys::fork::Forkable;
use crate::sys::lock::Lock;
use crate::sys::options::Variable;
use crate::sys::table::{Map, new_map};
use crate::sys::{kernel, report};
use serde_json::json;
use std::fmt::Arguments;

/// Recognises an exact repeat without reading any debug information.
#[derive(PartialEq, Eq, Hash)]
pub struct Occurrence {
    pub kind: &'static str,
    pub stacks: [Stack; 3],
    pub detail: usize,
}

struct Shown {
    check: Check,
    count: u64,
}

pub struct Findings {
    shown: Vec<Shown>,
    /// Indexes into `shown`; absent for an occurrence that is suppressed.
    by_occurrence: Map<Occurrence, Option<usize>>,
    /// Occurrences that read the same, such as those of an unrolled loop, are one finding.
    by_identity: Map<String, usize>,
}

impl Findings {
    const fn new() -> Self {
        Self { shown: Vec::new(), by_occurrence: new_map(), by_identity: new_map() }
    }
}

impl Forkable for Findings {
    /// A child answers only for its own findings.
    fn forget_other_threads(&mut self) {
        *self = Self::new();
    }
}

pub static FINDINGS: Lock<Findings> = Lock::new(Findings::new());

/// Reports what `describe` returns, unless it is a repeat or is suppressed.
pub fn note(occurrence: Occurrence, describe: impl FnOnce() -> Finding) {
    let _undisturbed = Undisturbed::new();
    let known = FINDINGS.lock().by_occurrence.get(&occurrence).copied();
    match known {
        Some(Some(index)) => repeat(index, 1),
        Some(None) => {}
        None => {
            let index = with_room(|| add(&describe(), 1));
            FINDINGS.lock().by_occurrence.insert(occurrence, index);
        }
    }
}

/// Reports something that happened `times` times. Returns its index, unless it is suppressed.
pub fn add(finding: &Finding, times: u64) -> Option<usize> {
    if settings::get()?.suppressions.cover(finding.check, &finding.names()) {
        return None;
    }
    let mut identity = finding.summary.clone();
    // A race is about its variable, whichever two stores met there.
    if finding.variable.is_none() {
        identity.extend(finding.sites().map(|site| format!("\n{site}")));
    }
    let (index, is_new) = {
        let findings = &mut *FINDINGS.lock();
        let next = findings.shown.len();
        let index = *findings.by_identity.entry(identity).or_insert(next);
        findings
            .shown
            .extend((index == next).then_some(Shown { check: finding.check, count: times }));
        (index, index == next)
    };
    if is_new {
        show(finding, index + 1, times)
    } else {
        repeat(index, times)
    }
    Some(index)
}

fn show(finding: &Finding, number: usize, count: u64) {
    // The log comes first, since a write to a closed standard error may end the process.
    log::append("finding", || {
        let mut fields = finding.to_json();
        (fields["number"], fields["count"]) = (number.into(), count.into());
        fields
    });
    let address = finding.address.map(|address| format!(" ({address:#x})")).unwrap_or_default();
    print(format_args!(
        "#{number} {}: {}{address}{finding}",
        finding.check.name(),
        finding.summary
    ));
    if Variable::CheckHalt.is_on() {
        report::halt();
    }
}

fn repeat(index: usize, times: u64) {
    let count = FINDINGS.lock().shown.get_mut(index).map(|shown| {
        shown.count += times;
        shown.count
    });
    // Often enough that a crash loses little, and seldom enough that a loop does not fill the disk.
    if let Some(count) = count.filter(|&count| count <= 16 || count.is_power_of_two()) {
        log_count(index + 1, count);
    }
}

fn log_count(number: usize, count: u64) {
    log::append("count", || json!({ "number": number, "count": count }));
}

/// Gives the count of each repeated finding, and returns whether anything was found.
pub fn summarise() -> bool {
    let shown: Vec<_> =
        FINDINGS.lock().shown.iter().map(|shown| (shown.check, shown.count)).collect();
    for (&(check, count), number) in shown.iter().zip(1..).filter(|((_, count), _)| *count > 1) {
        log_count(number, count);
        print(format_args!("#{number} ({}) happened {count} times", check.name()));
    }
    !shown.is_empty()
}

/// Like `report!`, but one write however long, so that reports do not interleave.
pub fn print(text: Arguments) {
    kernel::write_to_stderr(format!("objc[{}]: {text}\n", std::process::id()).as_bytes());
}
