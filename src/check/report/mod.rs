//! Reporting: each finding is shown at once, since the program may crash next, and its repeats
//! are counted.

mod breakpoint;
pub mod log;
mod occurrence;
mod table;
mod under_way;

pub use arcrt_findings::{Event, Finding, Kind, Link};
pub use occurrence::Occurrence;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
pub use table::{FINDINGS, Known};

use crate::check::process::settings;
use crate::check::process::thread::Undisturbed;
use crate::check::process::{images, signals, stderr};
use crate::check::record::stack::{Moment, with_room};
use crate::check::record::symbols;
use crate::language::loader::foreign;
use crate::sys::options::Variable;
use crate::sys::{kernel, report};
use arcrt_findings::log::Record;
use arcrt_findings::{Style, Trace, stable_hash};
use occurrence::Outline;
use std::ffi::c_int;
use std::fmt::Arguments;
use std::io::IsTerminal;
use table::Admission;
use under_way::UnderWay;

/// Relaxed: it guards no other data.
static HAS_FOUND: AtomicBool = AtomicBool::new(false);

/// Takes hold of what the program may later put out of reach.
pub fn prepare() {
    images::program();
    log::open();
    foreign::on_refusal(log::refusal);
}

/// Ends a process that cannot be checked.
pub fn refuse(reason: &str) -> ! {
    log::refusal(reason);
    print(format_args!("{reason}"));
    // SAFETY: `_exit` has no preconditions.
    unsafe { libc::_exit(1) }
}

pub fn trace(role: &str, title: &str, moment: Moment) -> Trace {
    let frames = symbols::frames(moment.stack);
    Trace { role: role.into(), title: title.into(), thread: moment.thread.into(), frames }
}

/// Reports what `describe` returns, unless it is a repeat or is suppressed.
pub fn note(occurrence: Occurrence, describe: impl FnOnce() -> Finding) -> Known {
    let known = FINDINGS.lock().by_occurrence.get(&occurrence).copied();
    if let Some(known) = known.filter(|&known| repeat(known, 1)) {
        return known;
    }
    let _undisturbed = Undisturbed::new();
    let under_way = UnderWay::begin();
    let outline = Outline::of(&occurrence);
    let known = FINDINGS.lock().by_outline.get(&outline).copied();
    let known = known.filter(|&known| repeat(known, 1)).unwrap_or_else(|| {
        let (known, headline) = with_room(|| record(describe(), 1));
        FINDINGS.lock().by_outline.insert(outline, known);
        drop(under_way);
        headline.inspect(Headline::announce);
        known
    });
    FINDINGS.lock().by_occurrence.insert(occurrence, known);
    known
}

/// Reports something that happened `times` times.
pub fn add(finding: Finding, times: u64) -> Known {
    let (known, headline) = record(finding, times);
    headline.inspect(Headline::announce);
    known
}

/// What is left to do for a new finding, back on the program's own stack.
struct Headline {
    text: String,
    halts: bool,
}

impl Headline {
    fn announce(&self) {
        breakpoint::visit(&self.text);
        if self.halts {
            summarise();
            signals::stop_catching(libc::SIGABRT);
            report::halt();
        }
    }
}

fn record(mut finding: Finding, times: u64) -> (Known, Option<Headline>) {
    finding.site = finding.site().cloned();
    let rules = settings::get().map(|it| it.suppressions.covering(&finding)).unwrap_or_default();
    let identity = finding.identity();
    let bug = stable_hash(&identity);
    let (known, admission) = FINDINGS.lock().admit(&finding, identity, &rules, times);
    match admission {
        Admission::Repeat => _ = repeat(known, times),
        Admission::Suppressed => log::append(Record::Suppressed { bug, lines: rules }),
        Admission::New { number } => {
            HAS_FOUND.store(true, Relaxed);
            let halts = Variable::CheckHalt.is_on() && finding.level.fails(is_strict());
            let text = finding.headline();
            if !show(finding, bug, number, times, halts) {
                FINDINGS.lock().silence(known);
            }
            return (known, Some(Headline { text, halts }));
        }
    }
    (known, None)
}

/// Returns false if another process has shown the same bug on the same stream.
fn show(finding: Finding, bug: u64, number: usize, count: u64, halts: bool) -> bool {
    let shared = log::spool_with_our_stderr();
    let is_first = shared.is_none_or(|spool| spool.claim(bug ^ finding.level as u64));
    // A process that is going to fail says why.
    let is_shown = is_first || halts || exit_code() != 0 && finding.level.fails(is_strict());
    let style = Style::for_stream(std::io::stderr().is_terminal());
    let text =
        is_shown.then(|| FINDINGS.lock().listing.entry(format!("#{number}"), &finding, style));
    // The log comes first, since a write to a closed standard error may end the process.
    log::append(Record::Finding { number, count, seen: shared.is_some(), finding: finding.into() });
    if let Some(text) = text {
        print(format_args!("#{number} {text}"));
    }
    is_shown
}

/// Counts more occurrences. It refuses a finding from before a fork, which is the parent's.
pub fn repeat(known: Known, times: u64) -> bool {
    let Some(entry) = FINDINGS.lock().count(known, times) else { return false };
    let count = entry.count;
    // Often enough that a crash loses little, and seldom enough that a loop does not fill the disk.
    if let Some(number) = entry.number.filter(|_| count <= 16 || count.is_power_of_two()) {
        let _undisturbed = Undisturbed::new();
        log::append(Record::Count { number, count });
    }
    true
}

pub fn is_suppressed(known: Known) -> bool {
    FINDINGS.lock().count(known, 0).is_some_and(|entry| entry.number.is_none())
}

/// Says that a check could not do its work, and fails the run.
pub fn lose(reason: &str) {
    FINDINGS.lock().has_lost = true;
    log::append(Record::Lost { reason: reason.into() });
    print(format_args!("{reason}"));
}

/// It takes no lock.
pub fn has_found_anything() -> bool {
    HAS_FOUND.load(Relaxed)
}

/// Gives the count of each repeated finding, and returns whether the process should fail.
pub fn summarise() -> bool {
    let is_complete = UnderWay::wait_for_all();
    if !is_complete {
        print(format_args!("a thread could not finish its report of a finding"));
    }
    let (entries, mut fails) = {
        let findings = FINDINGS.lock();
        (findings.entries.clone(), findings.has_lost || !is_complete)
    };
    for entry in entries {
        let (Some(number), count) = (entry.number, entry.count) else { continue };
        fails |= entry.level.fails(is_strict());
        if count > 1 {
            log::append(Record::Count { number, count });
            if !entry.is_silent {
                print(format_args!("#{number} ({}) happened {count} times", entry.check.name()));
            }
        }
    }
    fails
}

/// For the last exit handler: sums up, and turns a `status` of success into failure if need be.
pub fn conclude(status: c_int) {
    let fails = summarise();
    if fails && status as u8 == 0 && exit_code() != 0 {
        // SAFETY: glibc lets a handler call `exit`: it runs the handlers that are left, flushes the
        // streams and ends with the later status.
        unsafe { libc::exit(exit_code().into()) }
    }
}

fn is_strict() -> bool {
    Variable::CheckStrict.is_on()
}

fn exit_code() -> u8 {
    match settings::get().map_or(0, |settings| settings.exit_code) {
        // Whoever was to learn of the findings from the log will not.
        0 if log::has_failed() => settings::DEFAULT_EXIT_CODE,
        chosen => chosen,
    }
}

/// Like `report!`, but one write however long, so that reports do not interleave.
pub fn print(text: Arguments) {
    if stderr::is_meant() {
        kernel::write_to_stderr(format!("objc[{}]: {text}\n", std::process::id()).as_bytes());
    }
}
