//! Letting the checks finish when `SIGTERM` or `SIGINT` is about to end the process.
//!
//! A timer sends the signal again and again, until it finds a thread in a safe place.

use super::safe_places::SafePlaces;
use crate::check::capture::Thread;
use crate::check::capture::cpu::{self, SystemCall};
use crate::sys::{arch, kernel, lock};
use once_cell::race::OnceBox;
use std::ffi::c_int;
use std::ptr::null_mut;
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
static RETRIES: AtomicU32 = AtomicU32::new(0);
/// The signal that is being sent again, or zero.
static PUT_OFF: AtomicI32 = AtomicI32::new(0);
static TIMER: AtomicI32 = AtomicI32::new(-1);
/// The thread pointer of the thread on which the checks are finishing.
static FINISHER: AtomicUsize = AtomicUsize::new(0);

type Handler = extern "C" fn(c_int, &libc::siginfo_t, &libc::ucontext_t);

fn handler_of(signal: c_int) -> usize {
    // SAFETY: zero is a valid action, and the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, null_mut(), &mut action);
        action.sa_sigaction
    }
}

fn set_handler(signal: c_int, handler: usize) {
    // SAFETY: the handler is the default or `handle`, which takes the arguments of `SA_SIGINFO`.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        (action.sa_sigaction, action.sa_flags) = (handler, libc::SA_SIGINFO | libc::SA_NODEFER);
        libc::sigaction(signal, &action, null_mut());
    }
}

/// Takes those of the signals that would end the process. The program may take them back.
pub fn watch(finish: fn(Thread)) {
    SETUP.get_or_init(|| Box::new(Setup { finish, places: SafePlaces::find() }));
    // They do not end the first process of a container.
    for signal in
        SIGNALS.into_iter().filter(|&it| handler_of(it) == libc::SIG_DFL && std::process::id() != 1)
    {
        set_handler(signal, handle as Handler as usize);
    }
}

/// For `exit`, after which a signal ends the process at once. If one has come first, that ends it.
pub fn stop_watching() {
    for signal in SIGNALS.into_iter().filter(|&it| handler_of(it) == handle as Handler as usize) {
        if PUT_OFF.load(Relaxed) == signal {
            // SAFETY: it takes no pointers.
            unsafe { libc::raise(signal) };
        }
        set_handler(signal, libc::SIG_DFL);
    }
    if FINISHER.load(Relaxed) != 0 {
        wait_for_the_end();
    }
}

pub fn after_fork() {
    RETRIES.store(0, Relaxed);
    PUT_OFF.store(0, Relaxed);
    TIMER.store(-1, Relaxed);
    FINISHER.store(0, Relaxed);
}

extern "C" fn handle(signal: c_int, info: &libc::siginfo_t, context: &libc::ucontext_t) {
    // A handler of the program's may call the one that it replaced, taking it for another's.
    let is_ours = |_: &_| handler_of(signal) == handle as Handler as usize;
    let Some(setup) = SETUP.get().filter(is_ours) else { return };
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
    let cannot_return = at.call.is_some_and(|call| match call.result {
        0 => is_from_itself && may_have_raised(call, signal),
        result if result == -(libc::EINTR as isize) => {
            !(lock::is_waiting()
                || awaits_glibcs_lock(call) && setup.places.serves_runtime(at.instruction))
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
        return send_later(signal, RETRY, 0);
    }
    match FINISHER.compare_exchange(0, arch::thread_pointer(), Relaxed, Relaxed) {
        Ok(_) => {
            send_later(signal, PATIENCE, LAST_CALL);
            (setup.finish)(Thread::interrupted(&at));
            end_by(signal)
        }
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

fn wait_for_the_end() -> ! {
    loop {
        kernel::sleep(PATIENCE);
    }
}

fn end_by(signal: c_int) -> ! {
    set_handler(signal, libc::SIG_DFL);
    // SAFETY: it takes no pointers. The signal is not blocked, since it has just been handled.
    unsafe { libc::raise(signal) };
    wait_for_the_end()
}

/// Replaces the timer of any earlier call. Without a timer, the signal ends the process now.
fn send_later(signal: c_int, delay: Duration, value: usize) {
    // SAFETY: zero is valid for both structures, and they outlive the calls, which are made bare
    // since glibc's may allocate.
    unsafe {
        let (mut event, mut time, mut timer): (libc::sigevent, libc::itimerspec, c_int) =
            std::mem::zeroed();
        (event.sigev_notify, event.sigev_signo) = (libc::SIGEV_SIGNAL, signal);
        event.sigev_value.sival_ptr = std::ptr::without_provenance_mut(value);
        (time.it_value.tv_sec, time.it_value.tv_nsec) =
            (delay.as_secs() as _, delay.subsec_nanos().into());
        if libc::syscall(
            libc::SYS_timer_create,
            libc::CLOCK_MONOTONIC,
            &raw const event,
            &raw mut timer,
        ) != 0
        {
            return if value != LAST_CALL {
                end_by(signal)
            };
        }
        if let earlier @ 0.. = TIMER.swap(timer, Relaxed) {
            libc::syscall(libc::SYS_timer_delete, earlier);
        }
        libc::syscall(libc::SYS_timer_settime, timer, 0, &raw const time, 0usize);
    }
}
