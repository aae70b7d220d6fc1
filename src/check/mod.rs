//! The checks that `ARCRT_CHECK` turns on; `docs/checks.md` describes them for users.
//!
//! Each folder uses only those before it: `process`, `record`, `report`, `search`, `faults`.
//! `watcher` receives the memory manager's events and hands them on.

mod faults;
mod process;
mod record;
mod report;
mod search;
mod watcher;

pub use faults::leaks;
pub use report::children::watch as watch_children;
pub use search::graph::AllLocks;
pub use search::{census, snapshot};

use crate::sys::fork::ForkLock;
use crate::sys::image;
use crate::sys::options::Variable;
use faults::{pools, races, stack_blocks, zombies};
use leaks::Ending;
use process::threads::Thread;
use process::{settings, thread};
use record::{captures, plumbing, records, stack, symbols};
use search::graph;
use settings::{Check, Settings};
use std::ffi::{c_int, c_void};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

unsafe extern "C" {
    safe fn on_exit(
        handler: extern "C-unwind" fn(c_int, *mut c_void),
        argument: *mut c_void,
    ) -> c_int;
}

/// Exit handlers run in reverse, so this early one runs after the program has cleaned up.
pub fn prepare(all_locks: AllLocks) {
    if Variable::Check.text().is_some() {
        report::prepare();
        graph::prepare(all_locks, LOCK_ORDER);
        on_exit(finish, std::ptr::null_mut());
    }
}

/// Whether the checks are asked for in a program that may make blocks before it has a class or a
/// selector, or may never have one. The runtime must then start without waiting for those.
pub fn must_start_at_once() -> bool {
    const COPY: &str = "_Block_copy";
    let (mut may_copy_blocks, mut has_own_runtime) = (false, false);
    if Variable::Check.text().is_some() {
        image::for_each(|image| {
            let is_program = image.path.is_empty();
            if image.contains((&raw const LOCKS).addr()) {
                may_copy_blocks |= is_program;
            } else {
                may_copy_blocks |= image.mentions(COPY);
                // A copy that is preloaded into a statically linked program must stay idle.
                has_own_runtime |= is_program && image.definition(COPY).is_some();
            }
        });
    }
    may_copy_blocks && !has_own_runtime
}

/// Must run before the first object is made.
pub fn start() {
    let Some(settings) = settings::load() else { return };
    report::log::announce();
    graph::start();
    watcher::start(settings);
    snapshot::answer_leaks_with(leaks::answer);
    thread::leave_out_of_company(snapshot::start);
    if settings.checks.has(Check::Leaks) || settings.snapshot.is_some() {
        leaks::signals::watch(finish_by_signal);
    }
}

extern "C-unwind" fn finish(status: c_int, _: *mut c_void) {
    let Some(settings) = settings::get() else { return };
    let _undisturbed = thread::Undisturbed::new();
    leaks::signals::stop_watching();
    run_last_checks(settings, Thread::exiting(), Ending::Exit);
    report::conclude(status);
}

fn finish_by_signal(interrupted: Thread) {
    let Some(settings) = settings::get() else { return };
    let _undisturbed = thread::Undisturbed::new();
    run_last_checks(settings, interrupted, Ending::Signal);
    report::summarise();
    report::log::append(arcrt_findings::log::Record::End);
}

fn run_last_checks(settings: &Settings, caller: Thread, ending: Ending) {
    if settings.checks.has(Check::Census) {
        census::report();
    }
    snapshot::write_at_the_end(settings, caller);
    stack::with_room(pools::report_open_pools);
    stack::with_room(stack_blocks::report_kept_blocks);
    if settings.checks.has(Check::Leaks) {
        stack::with_room(|| leaks::report(caller, ending));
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
    &zombies::QUARANTINE,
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
        if settings::get().is_some() {
            self.are_held.store(true, Relaxed);
            LOCK_ORDER.iter().for_each(|lock| lock.before_fork());
        }
    }

    unsafe fn after_fork(&self, in_child: bool) {
        if self.are_held.swap(false, Relaxed) {
            // SAFETY: `before_fork` reached each of them.
            LOCK_ORDER.iter().rev().for_each(|lock| unsafe { lock.after_fork(in_child) });
            leaks::after_fork(in_child);
            if in_child {
                snapshot::after_fork_in_child();
            }
        }
    }
}
