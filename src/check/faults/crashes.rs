//! A crash or an `abort` that the program does not handle, and the faults that `guard` brings about.
//! The process still ends by the signal.

use super::blocks::{self as plain, Subject};
use super::{stack_blocks, zombies};
use crate::check::process::blocks::{self, Block};
use crate::check::process::cpu::{self, Interruption};
use crate::check::process::settings::{self, Check, Settings};
use crate::check::process::thread::Undisturbed;
use crate::check::process::{actions, fill, guard, images, signals, thread};
use crate::check::record::stack::{Moment, Stack, with_room};
use crate::check::report::{self, Finding, Kind, Occurrence};
use crate::sys::{arch, kernel};
use libc::{c_int, c_void, siginfo_t};
use std::sync::atomic::{AtomicI32, AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

/// The crash may have come under one of our locks, and must not become a hang.
const PATIENCE: Duration = Duration::from_secs(30);
/// How far from a block, or from a pattern, an address is still taken to come from it.
const NEAR: usize = 4096;

// Relaxed, both: a thread acts only on what it has itself written there.
/// The thread that is reporting, and its signal.
static REPORTER: AtomicUsize = AtomicUsize::new(0);
static SIGNAL: AtomicI32 = AtomicI32::new(0);

pub fn start(settings: &Settings) {
    let catches = settings.checks.has(Check::Crashes) || settings.checks.has(Check::Zombies);
    actions::watch(catches.then_some(on_signal));
    if catches {
        signals::provide_stacks();
    }
    if settings.guards {
        actions::see_every_fault();
    }
}

struct Crash {
    signal: c_int,
    /// What could not be reached, if the kernel says.
    address: Option<usize>,
    at: Interruption,
}

extern "C-unwind" fn on_signal(signal: c_int, info: *mut siginfo_t, context: *mut c_void) {
    // SAFETY: the kernel has filled in both, and these are the fields of a fault or of a sent signal.
    let (code, address, sender, state) =
        unsafe { ((*info).si_code, (*info).si_addr().addr(), (*info).si_pid(), &*context.cast()) };
    let is_fault =
        code > 0 && code != libc::SI_KERNEL && [libc::SIGSEGV, libc::SIGBUS].contains(&signal);
    let address = is_fault.then_some(address);
    let crash = Crash { signal, address, at: cpu::interruption(state) };
    let guarded = address.and_then(guarded_block_at);
    if let Some((block, address)) = guarded.zip(address)
        && zombies::wake_for(block, address, cpu::instruction(state))
    {
        return;
    }
    if guarded.is_none()
        && let Some(handler) = actions::programs_handler(signal)
    {
        if code > 0 && actions::is_always_seen(signal) && !thread::Inside::is_active() {
            let _undisturbed = Undisturbed::new();
            crash.blame_stack_block();
        }
        return thread::Inside::interrupt(|| handler(signal, info, context));
    }
    let _undisturbed = Undisturbed::new();
    // A signal from another process, such as a watchdog's, is no crash of this one.
    if (code > 0 || sender as u32 == std::process::id()) && take_turn(signal) {
        with_room(|| explain(&crash, guarded));
        // After `vfork`, the parent lives on with this memory.
        REPORTER.store(0, Relaxed);
    }
    signals::end_by(signal, info, is_fault);
}

/// False if the report has itself crashed, or has run out of time.
fn take_turn(signal: c_int) -> bool {
    match REPORTER.compare_exchange(0, arch::thread_pointer(), Relaxed, Relaxed) {
        Ok(_) => {
            SIGNAL.store(signal, Relaxed);
            signals::end_after(signal, PATIENCE);
            true
        }
        Err(reporter) if reporter == arch::thread_pointer() => {
            signals::end_after(SIGNAL.load(Relaxed), Duration::from_nanos(1));
            kernel::sleep(PATIENCE);
            false
        }
        // That thread will end the process.
        Err(_) => {
            kernel::sleep(PATIENCE);
            false
        }
    }
}

/// The block whose own pages, or whose guard page, `address` is on.
fn guarded_block_at(address: usize) -> Option<Block> {
    settings::get().filter(|settings| settings.guards)?;
    let page = crate::sys::pages::size();
    let last_of_page = address | (page - 1);
    let block = blocks::before(last_of_page).filter(|block| block.is_guarded())?;
    let own = guard::pages_of(block.range());
    let closed = if block.is_freed() { own.start } else { own.end };
    (closed..own.end + page).contains(&address).then_some(block)
}

fn explain(crash: &Crash, guarded: Option<Block>) {
    let Some(settings) = settings::get() else { return };
    let (at, now) = (&crash.at, Moment::interrupted(&crash.at));
    let finds_zombies = settings.checks.has(Check::Zombies);
    let pattern = crash.pattern();
    let source = pattern.and_then(|pattern| crash.source_of(pattern));
    if let Some((block, address)) = guarded.zip(crash.address) {
        let access =
            at.is_write.map_or("access", |is_write| if is_write { "write" } else { "read" });
        if !zombies::report_access(block, address, access, now) {
            plain::report_fault(block, address, access, now, at.stack_pointer);
        }
    } else if finds_zombies && crash.blame_stack_block() {
        // That is the finding.
    } else if finds_zombies
        && pattern == Some(fill::NEW_WORD)
        && images::is_in_runtime_library(at.instruction)
    {
        plain::report_uninitialised(source.map(|(_, address)| address), now);
    } else if settings.checks.has(Check::Crashes) {
        report_crash(crash, now, pattern, source);
    }
    stack_blocks::report_kept_blocks();
    report::summarise();
}

impl Crash {
    /// Returns whether it found one. A register may hold a block's address by chance, so an `abort`
    /// or a plain use of a null pointer is not put down to it.
    fn blame_stack_block(&self) -> bool {
        let uses_null = self.address.is_some_and(|it| it < NEAR && it != self.at.instruction);
        self.signal != libc::SIGABRT && !uses_null && stack_blocks::report_culprit(&self.at.general)
    }

    /// The pattern of new or of freed memory, if the program seems to have taken one for a pointer.
    fn pattern(&self) -> Option<usize> {
        let is_near = |word: usize, pattern: usize| word.abs_diff(pattern) < NEAR;
        let is_followed = |&pattern: &usize| match self.address {
            // The CPU ignores the top byte.
            Some(address) => is_near(address << 8 >> 8, pattern << 8 >> 8),
            // x86-64 does not say which address it could not use.
            None => self.at.general.iter().any(|&word| is_near(word, pattern)),
        };
        let patterns = [fill::FREED_WORD, fill::NEW_WORD];
        patterns
            .into_iter()
            .find(is_followed)
            .filter(|_| [libc::SIGSEGV, libc::SIGBUS].contains(&self.signal))
    }

    /// A block that a register points into and that holds `pattern`, and a place where it does.
    fn source_of(&self, pattern: usize) -> Option<(Block, usize)> {
        self.at.general.iter().find_map(|&word| {
            let block = blocks::containing(word)
                .filter(|it| it.is_freed() == (pattern == fill::FREED_WORD))?;
            if block.is_freed() {
                return Some((block, block.start()));
            }
            // SAFETY: the block is in use.
            Some((block, unsafe { fill::find(pattern, word & !7..block.range().end) }?))
        })
    }

    fn nearest_block(&self) -> Option<Block> {
        let address = self.address?;
        let below = blocks::before(address).filter(|block| address < block.range().end + NEAR);
        below.or_else(|| blocks::starting_in(address..address.saturating_add(NEAR)).next())
    }

    fn is_stack_overflow(&self) -> bool {
        const LARGE_FRAME: usize = 1 << 20;
        let bottom = thread::current().stack().start;
        self.address.is_some_and(|it| {
            it.abs_diff(bottom) < LARGE_FRAME && it.abs_diff(self.at.stack_pointer) < LARGE_FRAME
        })
    }
}

fn report_crash(
    crash: &Crash,
    now: Moment,
    pattern: Option<usize>,
    source: Option<(Block, usize)>,
) {
    let stacks = [now.stack, Stack::default(), Stack::default()];
    report::note(Occurrence { kind: Kind::Crash, stacks, detail: crash.signal as usize }, || {
        let name = signals::name(crash.signal);
        let deed = if crash.signal == libc::SIGABRT { "aborted" } else { "crashed" };
        let mut finding = Finding::new(Kind::Crash, format!("the program {deed} with {name}"), "");
        finding.address = crash.address;
        finding.traces.push(report::trace("use", "It stopped here", now));
        let subject = source.map(|(block, _)| block).or(crash.nearest_block()).map(Subject::of);
        let perhaps = subject.map(|it| format!(", perhaps {}", it.noun())).unwrap_or_default();
        let (cause, note) = match (pattern, subject, crash.address) {
            (Some(fill::NEW_WORD), ..) => (
                "uninitialised",
                format!("It followed a pointer from memory that was never initialised{perhaps}."),
            ),
            (Some(_), ..) => (
                "use_after_free",
                format!("It followed a pointer that it had read from freed memory{perhaps}."),
            ),
            _ if crash.is_stack_overflow() => {
                ("stack_overflow", "The thread's stack is used up.".into())
            }
            (_, Some(subject), Some(address)) => {
                ("bad_address", format!("The address is {}.", subject.place_of(address)))
            }
            (.., Some(..NEAR)) => ("null_pointer", "It followed a null pointer.".into()),
            _ => return finding,
        };
        if pattern == Some(fill::FREED_WORD) {
            finding.advice = plain::RUN_WITH_GUARD.into();
        }
        finding.cause = Some(cause.into());
        finding.notes.push(note);
        finding.traces.extend(subject.iter().flat_map(Subject::traces));
        finding
    });
}
