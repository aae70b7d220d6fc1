//! Reporting: each finding is shown at once, since the program may crash next, and its repeats
//! are counted.

pub mod log;

pub use arcrt_findings::{Event, Finding, Kind, Link};

use super::settings::{self, Check};
use super::stack::{Stack, with_room};
use super::symbols;
use super::thread::{Moment, Undisturbed};
use crate::sys::fork::Forkable;
use crate::sys::lock::Lock;
use crate::sys::options::Variable;
use crate::sys::table::{Map, new_map};
use crate::sys::{kernel, report};
use arcrt_findings::{Level, Style, Trace};
use serde_json::json;
use std::ffi::c_int;
use std::fmt::Arguments;
use std::io::IsTerminal;
use std::num::NonZeroU32;

/// Recognises a repeat without describing it again. Two that have the same kind and `detail`, and
/// whose stacks point to the same places, are one finding.
#[derive(PartialEq, Eq, Hash)]
pub struct Occurrence {
    pub kind: Kind,
    pub stacks: [Stack; 3],
    /// Stands for whatever else the summary depends on, such as the class.
    pub detail: usize,
}

/// A finding that has been reported or suppressed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Known(NonZeroU32);

struct Entry {
    check: Check,
    level: Level,
    /// Absent if it is suppressed.
    number: Option<usize>,
    count: u64,
}

pub struct Findings {
    /// How many entries belong to the processes that this one was forked from.
    inherited: u32,
    entries: Vec<Entry>,
    shown: usize,
    has_lost: bool,
    by_occurrence: Map<Occurrence, Known>,
    /// Occurrences that read the same, such as those of an unrolled loop, are one finding.
    by_identity: Map<(String, bool), Known>,
}

impl Findings {
    const fn new(inherited: u32) -> Self {
        Self {
            inherited,
            entries: Vec::new(),
            shown: 0,
            has_lost: false,
            by_occurrence: new_map(),
            by_identity: new_map(),
        }
    }
}

impl Forkable for Findings {
    /// A child answers only for its own findings.
    fn forget_other_threads(&mut self) {
        *self = Self::new(self.inherited + self.entries.len() as u32);
    }
}

pub static FINDINGS: Lock<Findings> = Lock::new(Findings::new(0));

pub fn trace(role: &str, title: &str, moment: Moment) -> Trace {
    let frames = symbols::frames(moment.stack);
    Trace { role: role.into(), title: title.into(), thread: moment.thread.into(), frames }
}

/// Reports what `describe` returns, unless it is a repeat or is suppressed.
pub fn note(occurrence: Occurrence, describe: impl FnOnce() -> Finding) -> Known {
    let _undisturbed = Undisturbed::new();
    let known = FINDINGS.lock().by_occurrence.get(&occurrence).copied();
    known.filter(|&known| repeat(known, 1)).unwrap_or_else(|| {
        let known = with_room(|| add(describe(), 1));
        FINDINGS.lock().by_occurrence.insert(occurrence, known);
        known
    })
}

/// Reports something that happened `times` times.
pub fn add(mut finding: Finding, times: u64) -> Known {
    finding.site = finding.site().cloned();
    let is_suppressed = settings::get()
        .is_some_and(|settings| settings.suppressions.cover(finding.check, &finding.names()));
    let identity = (finding.identity(), is_suppressed);
    let mut guard = FINDINGS.lock();
    let findings = &mut *guard;
    let next =
        Known(NonZeroU32::MIN.saturating_add(findings.inherited + findings.entries.len() as u32));
    let known = *findings.by_identity.entry(identity).or_insert(next);
    if known != next {
        drop(guard);
        repeat(known, times);
        return known;
    }
    findings.shown += usize::from(!is_suppressed);
    let number = (!is_suppressed).then_some(findings.shown);
    findings.entries.push(Entry {
        check: finding.check,
        level: finding.level,
        number,
        count: times,
    });
    drop(guard);
    number.inspect(|&number| show(&finding, number, times));
    known
}

fn show(finding: &Finding, number: usize, count: u64) {
    // The log comes first, since a write to a closed standard error may end the process.
    log::append("finding", || {
        let mut fields = json!(finding);
        (fields["number"], fields["count"]) = (number.into(), count.into());
        fields
    });
    let style = Style::for_stream(std::io::stderr().is_terminal());
    print(format_args!("#{number} {}", finding.text(style)));
    if Variable::CheckHalt.is_on() && finding.level.fails(Variable::CheckStrict.is_on()) {
        report::halt();
    }
}

/// Counts more occurrences. It refuses a finding from before a fork, which is the parent's.
pub fn repeat(known: Known, times: u64) -> bool {
    let (number, count) = {
        let mut findings = FINDINGS.lock();
        let Some(index) = (known.0.get() - 1).checked_sub(findings.inherited) else { return false };
        let entry = &mut findings.entries[index as usize];
        entry.count += times;
        (entry.number, entry.count)
    };
    // Often enough that a crash loses little, and seldom enough that a loop does not fill the disk.
    if let Some(number) = number.filter(|_| count <= 16 || count.is_power_of_two()) {
        let _undisturbed = Undisturbed::new();
        log_count(number, count);
    }
    true
}

fn log_count(number: usize, count: u64) {
    log::append("count", || json!({ "number": number, "count": count }));
}

/// Says that a check could not do its work, and fails the run.
pub fn lose(reason: &str) {
    FINDINGS.lock().has_lost = true;
    log::append("lost", || json!({ "reason": reason }));
    print(format_args!("{reason}"));
}

/// Gives the count of each repeated finding, and returns whether the process should fail.
pub fn summarise() -> bool {
    let (shown, has_lost) = {
        let findings = FINDINGS.lock();
        let shown = findings
            .entries
            .iter()
            .filter_map(|it| Some((it.number?, it.check, it.level, it.count)));
        (shown.collect::<Vec<_>>(), findings.has_lost)
    };
    for &(number, check, _, count) in shown.iter().filter(|(.., count)| *count > 1) {
        log_count(number, count);
        print(format_args!("#{number} ({}) happened {count} times", check.name()));
    }
    has_lost || shown.iter().any(|(_, _, level, _)| level.fails(Variable::CheckStrict.is_on()))
}

/// For the last exit handler: sums up, and turns a `status` of success into failure if need be.
pub fn conclude(status: c_int) {
    let exit_code = match settings::get().map_or(0, |settings| settings.exit_code) {
        // Whoever was to learn of the findings from the log will not.
        0 if log::has_failed() => settings::DEFAULT_EXIT_CODE,
        chosen => chosen,
    };
    if summarise() && status as u8 == 0 && exit_code != 0 {
        // SAFETY: glibc lets a handler call `exit`: it runs the handlers that are left, flushes the
        // streams and ends with the later status.
        unsafe { libc::exit(exit_code.into()) }
    }
}

/// Like `report!`, but one write however long, so that reports do not interleave.
pub fn print(text: Arguments) {
    kernel::write_to_stderr(format!("objc[{}]: {text}\n", std::process::id()).as_bytes());
}
