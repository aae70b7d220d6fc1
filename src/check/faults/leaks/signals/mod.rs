//! Letting the checks finish when `SIGTERM` or `SIGINT` is about to end the process.
//!
//! A timer sends the signal again and again, until it finds a thread in a safe place.

mod action;
mod safe_places;

use crate::check::process::cpu::{self, SystemCall};
use crate::check::process::threads::Thread;
use crate::sys::{arch, kernel};
use action::{Action, end_by, send_later, wait_for_the_end};
use once_cell::race::OnceBox;
use safe_places::SafePlaces;
use std::ffi::c_int;
use std::sync::atomic::{AtomicI32, AtomicU32, AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

const SIGNALS: [c_int; 2] = [libc::SIGTERM, libc::SIGINT];
const RETRY: Duration = Duration::from_micros(50);
/// After this many, the checks take their chance wherever the thread is.
const MOST_RETRIES: u32 = 20_000;
/// How many come before those, if there can be doubts. A loop may be in doubt nearly all the time.
const RETRIES_IN_DOUBT: u32 = 50_000;
/// In case they then wait for a lock that their own thread holds.
const PATIENCE: Duration = Duration::from_secs(120);
/// The value of the timer that measures that.
const LAST_CALL: usize = 1;

struct Setup {
    finish: fn(Thread),
    places: SafePlaces,
}

static SETUP: OnceBox<Setup> = OnceBox::new();
// Relaxed, all four: they guard no other data.
/// The process that the other three describe. A child has its parent's until the fork handlers run.
static PROCESS: AtomicU32 = AtomicU32::new(0);
static RETRIES: AtomicU32 = AtomicU32::new(0);
/// The signal that is being sent again, or zero.
static PUT_OFF: AtomicI32 = AtomicI32::new(0);
/// The thread pointer of the thread on which the checks are finishing for a signal, or `EXIT`.
static FINISHER: AtomicUsize = AtomicUsize::new(0);
const EXIT: usize = 1;

/// Takes those of the signals that would end the process. The program may take them back.
pub fn watch(finish: fn(Thread)) {
    SETUP.get_or_init(|| Box::new(Setup { finish, places: SafePlaces::find() }));
    let process = std::process::id();
    PROCESS.store(process, Relaxed);
    // They do not end the first process of a container.
    for signal in SIGNALS.into_iter().filter(|&it| Action::of(it).is_default() && process != 1) {
        action::set(signal, Some(handle));
    }
}

/// For `exit`, after which a signal ends the process at once. If one has come first, that ends it.
pub fn stop_watching() {
    let watched = || SIGNALS.into_iter().filter(|&it| Action::of(it).runs(handle));
    watched().filter(|&it| it == PUT_OFF.load(Relaxed)).for_each(action::raise);
    if FINISHER.compare_exchange(0, EXIT, Relaxed, Relaxed).is_err_and(|it| it != EXIT) {
        wait_for_the_end();
    }
    watched().for_each(|signal| action::set(signal, None));
}

pub fn after_fork() {
    RETRIES.store(0, Relaxed);
    PUT_OFF.store(0, Relaxed);
    FINISHER.store(0, Relaxed);
    action::after_fork();
    PROCESS.store(std::process::id(), Relaxed);
}

extern "C" fn handle(
    signal: c_int,
    info: *const libc::siginfo_t,
    context: *const libc::ucontext_t,
) {
    let Some(setup) = SETUP.get() else { return };
    let current = Action::of(signal);
    let is_ours = current.runs(handle);
    if is_ours && PROCESS.load(Relaxed) != std::process::id()
        || (is_ours || current.is_default()) && FINISHER.load(Relaxed) == EXIT
    {
        end_by(signal);
    } else if is_ours && current.has_details() {
        // SAFETY: the arguments are the kernel's, for an action with details.
        unsafe { finish_or_put_off(setup, signal, &*info, &*context) }
    } else if is_ours {
        // The program has saved this handler, and put it back with `signal`.
        action::set(signal, Some(handle));
        action::raise_on_return(signal);
    }
    // Otherwise a handler of the program's has called the one that it replaced.
}

fn finish_or_put_off(
    setup: &Setup,
    signal: c_int,
    info: &libc::siginfo_t,
    context: &libc::ucontext_t,
) {
    let at = cpu::interruption(context);
    // SAFETY: a timer's signal has a value, and one that a process has sent has a sender.
    let (timer, is_from_itself) = unsafe {
        match info.si_code {
            libc::SI_TIMER => (Some(info.si_value().sival_ptr.addr()), false),
            _ => (None, info.si_pid() == libc::getpid()),
        }
    };
    if timer == Some(LAST_CALL) {
        end_by(signal);
    }
    let cannot_return =
        at.call.filter(|_| !kernel::is_amid_locks()).is_some_and(|call| match call.result {
            0 => is_from_itself && may_have_raised(call, signal),
            result if result == -(libc::EINTR as isize) => {
                !(awaits_glibcs_lock(call) && setup.places.serves_runtime(at.instruction))
            }
            _ => false,
        });
    let in_doubt = if setup.places.can_doubt() { RETRIES_IN_DOUBT } else { 0 };
    let is_safe = || {
        let heeds_doubts = RETRIES.load(Relaxed) < in_doubt;
        !(setup.places.rules_out(at.instruction)
            || heeds_doubts && setup.places.doubts(at.instruction))
    };
    if FINISHER.load(Relaxed) == 0
        && !cannot_return
        && !is_safe()
        && RETRIES.fetch_add(1, Relaxed) < in_doubt + MOST_RETRIES
    {
        PUT_OFF.store(signal, Relaxed);
        // Such a child is likely to call `exec`, which would drop the timer.
        if super::is_child_without_objects() || !send_later(signal, RETRY, 0) {
            end_by(signal);
        }
        return;
    }
    match FINISHER.compare_exchange(0, arch::thread_pointer(), Relaxed, Relaxed) {
        Ok(_) => {
            send_later(signal, PATIENCE, LAST_CALL);
            (setup.finish)(Thread::interrupted(&at));
            end_by(signal)
        }
        Err(EXIT) => end_by(signal),
        // The program is not to see a system call fail, where it would have ended.
        Err(finisher) if finisher != arch::thread_pointer() && cannot_return => wait_for_the_end(),
        Err(_) => {}
    }
}

/// Each call of the `kill` family takes the signal second or third. One that unblocks signals takes
/// the size of their set.
fn may_have_raised(call: SystemCall, signal: c_int) -> bool {
    let [second, third, fourth] = call.arguments;
    [second as c_int, third as c_int].contains(&signal) || fourth == size_of::<kernel::SignalMask>()
}

/// Such as `malloc`'s. Like the runtime's own, it is waited for again after an interruption.
fn awaits_glibcs_lock(call: SystemCall) -> bool {
    const CONTENDED: c_int = 2;
    let [operation, expected, _] = call.arguments.map(|it| it as c_int);
    (operation, expected) == (libc::FUTEX_WAIT | libc::FUTEX_PRIVATE_FLAG, CONTENDED)
}
