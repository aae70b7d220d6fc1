//! The checks that `ARCRT_CHECK` turns on; `docs/checks.md` describes them for users.
//!
//! Each folder uses only those before it: `process`, `record`, `report`, `search`, `faults`.
//! `allocator` receives the calls of `malloc`, and `watcher` the memory manager's events. Both hand
//! them on. `bypass` sends `allocator` the calls that would miss it, and `gcc_base` gets such events
//! out of a GNUstep Base that manages memory itself.

pub mod allocator;
mod bypass;
mod faults;
mod gcc_base;
pub mod process;
mod record;
pub mod report;
mod search;
mod watcher;

pub use faults::leaks;
pub use search::{census, snapshot};

use crate::sys::fork::{self, ForkLock};
use crate::sys::options::Variable;
use faults::{crashes, pools, quarantine, races, stack_blocks, zombies};
use process::settings::{self, Check, Settings};
use process::thread::{Inside, Undisturbed};
use process::threads::{self, Thread};
use process::{guard, images, mappings, private_heap, spares};
use record::{captures, left_behind, plumbing, records, stack, symbols};
use search::graph;
use std::ffi::{c_int, c_void};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

unsafe extern "C" {
    safe fn on_exit(
        handler: extern "C-unwind" fn(c_int, *mut c_void),
        argument: *mut c_void,
    ) -> c_int;
}

/// The two functions take, and give up, every lock of the runtime.
pub fn prepare(take: extern "C" fn(), release: extern "C" fn()) {
    process::begin();
    bypass::close_once();
    if Variable::Check.text().is_some() {
        report::prepare();
        graph::prepare(graph::AllLocks { take, release });
        // Exit handlers run in reverse, so this early one runs after the program has cleaned up.
        on_exit(finish, std::ptr::null_mut());
    }
}

/// For the library's constructor. A program may make blocks before it has a class or a selector, or
/// may never have one, so the checks then `start` the runtime without waiting for those.
pub fn once_loaded(start: fn()) {
    if Variable::Check.text().is_some() && images::program_mentions(&["_Block_copy"]) {
        start();
    }
}

/// Must run before the first object is made.
pub fn start() {
    let Some(settings) = settings::load() else { return };
    if !allocator::is_in_use() {
        report::refuse(
            "the checks cannot see its memory: it has a malloc of its own, as under a sanitizer or \
             valgrind, or the checked runtime is not first in LD_PRELOAD. Run it on the C library's \
             malloc or a shared allocator, under arcrt-check",
        );
    }
    let _undisturbed = Undisturbed::new();
    report::log::announce();
    watcher::start(settings);
    snapshot::answer_leaks_with(leaks::answer);
    snapshot::answer_signals_with(finish_before_signal);
    crashes::start(settings);
    snapshot::start();
    // This one runs after those of the program's allocator, so it may start a thread.
    // SAFETY: it has no preconditions.
    unsafe { fork::register(None, None, Some(snapshot::after_fork_in_child)) };
    if settings.keeps_records() {
        allocator::watch(settings);
    }
}

extern "C-unwind" fn finish(status: c_int, _: *mut c_void) {
    let Some(settings) = settings::get() else { return };
    // A signal handler has called `exit`, and the code that it interrupted may hold any of our locks.
    let was_inside = Inside::is_active();
    let _undisturbed = Undisturbed::new();
    let is_interrupted = was_inside || stack::has_interrupted_runtime();
    if !is_interrupted {
        run_last_checks(settings, Thread::exiting, leaks::Ending::Exit);
        report::log::append(arcrt_findings::log::Record::End);
    }
    if !is_interrupted || report::has_found_anything() {
        report::conclude(status);
    }
}

/// For the thread that listens, when `arcrt-check` has a signal that will end the process.
fn finish_before_signal() {
    let Some(settings) = settings::get() else { return };
    run_last_checks(settings, Thread::of_the_runtime, leaks::Ending::Signal);
    report::summarise();
    report::log::append(arcrt_findings::log::Record::End);
}

fn run_last_checks(settings: &Settings, caller: fn() -> Thread, ending: leaks::Ending) {
    stack::with_room(|| {
        let caller = caller();
        if settings.checks.has(Check::Census) {
            census::report();
        }
        snapshot::write_at_the_end(settings, caller);
        quarantine::check_all();
        pools::report_open_pools();
        stack_blocks::report_kept_blocks();
        if settings.checks.has(Check::Leaks) {
            leaks::report(caller, ending);
        }
    });
    if let (guarded, unguarded @ 1..) = guard::counts() {
        report::print(format_args!(
            "guard: {guarded} of {} blocks had pages of their own; the rest were checked as usual",
            guarded + unguarded
        ));
    }
}

/// The checks' locks as one, so that a `fork` passes over them while the checks are off.
pub struct Locks {
    /// Relaxed: the locks before this one keep other forks out.
    are_held: AtomicBool,
}

pub static LOCKS: Locks = Locks { are_held: AtomicBool::new(false) };

static LOCK_ORDER: &[&dyn ForkLock] = &[
    &symbols::FILES,
    &report::FINDINGS,
    &races::STORES,
    &leaks::expectations::EXPECTATIONS,
    &records::LIVE,
    &quarantine::QUARANTINE,
    &spares::SPARES,
    &zombies::USES,
    &left_behind::OWNERS,
    &pools::LARGE_POOLS,
    &stack_blocks::RETAINED,
    &captures::LAYOUTS,
    &symbols::methods::INDEX,
    &races::SITES.writer,
    &plumbing::VERDICTS.writer,
    &stack::RULES.writer,
    &stack::TREE,
];

impl ForkLock for Locks {
    fn before_fork(&self) {
        // What this thread allocates until the locks are free again must not wait for one.
        std::mem::forget(Inside::enter());
        if settings::get().is_some() {
            self.are_held.store(true, Relaxed);
            LOCK_ORDER.iter().for_each(|lock| lock.before_fork());
        }
    }

    unsafe fn after_fork(&self, in_child: bool) {
        let _inside = Inside::resume();
        if in_child {
            process::after_fork_in_child();
            leaks::after_fork_in_child();
        }
        if self.are_held.swap(false, Relaxed) {
            // SAFETY: `before_fork` reached each of them.
            LOCK_ORDER.iter().rev().for_each(|lock| unsafe { lock.after_fork(in_child) });
        }
    }
}

/// Those that any process may take, with the checks on or off, and under any other lock.
pub static LAST_LOCKS: [&dyn ForkLock; 4] =
    [&guard::GUARDS, &threads::THREADS, &mappings::MAPPINGS, &private_heap::HEAP];
