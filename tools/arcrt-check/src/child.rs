//! Running the program so that whoever started us cannot tell the difference.

use arcrt_heap_graph::snapshot::request::Request;
use arcrt_listener::{Listener, State};
use libc::{c_int, sigset_t};
use std::io;
use std::mem::MaybeUninit;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, ExitStatus};
use std::ptr::null_mut;

/// Job control must stop us too, or the shell would not see the job stop.
const STOP_SIGNALS: [c_int; 3] = [libc::SIGTSTP, libc::SIGTTIN, libc::SIGTTOU];

/// Before one of these ends a process that listens, it is asked for the checks that come at the end.
const ENDING_SIGNALS: [c_int; 3] = [libc::SIGTERM, libc::SIGINT, libc::SIGHUP];

pub struct Ended {
    pub id: u32,
    pub status: ExitStatus,
    /// The processes that the program has left running.
    pub survivors: Vec<u32>,
}

/// Passes on each signal that is sent to us, and returns with signals still blocked.
pub fn run(mut command: Command) -> io::Result<Ended> {
    let (mut all, mut inherited) = (empty_set(), empty_set());
    // SAFETY: the sets are initialised, and no handler is involved: after an `exec`, an action is
    // the default or to ignore. The closure makes only async-signal-safe calls.
    unsafe {
        // A daemon then stays among our descendants, where it can be found.
        libc::prctl(libc::PR_SET_CHILD_SUBREAPER, 1);
        libc::sigfillset(&mut all);
        libc::sigprocmask(libc::SIG_BLOCK, &all, &mut inherited);
        let on_child = libc::signal(libc::SIGCHLD, libc::SIG_DFL);
        let on_pipe = libc::signal(libc::SIGPIPE, libc::SIG_IGN);
        command.pre_exec(move || {
            // SIGKILL is the one signal that we cannot pass on by hand.
            libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
            libc::signal(libc::SIGCHLD, on_child);
            libc::signal(libc::SIGPIPE, on_pipe);
            libc::sigprocmask(libc::SIG_SETMASK, &inherited, null_mut());
            Ok(())
        });
    }
    // A shell that ends in `exec arcrt-check` hands us its own children.
    let earlier = descendants();
    let id = command.spawn()?.id();
    let mut has_asked = false;
    loop {
        while let Some((ended, status)) = wait_for_any() {
            if ended == id {
                let survivors =
                    descendants().into_iter().filter(|it| !earlier.contains(it)).collect();
                return Ok(Ended { id, status, survivors });
            }
        }
        pass_on_next_signal(&all, id as libc::pid_t, &mut has_asked);
    }
}

fn wait_for_any() -> Option<(u32, ExitStatus)> {
    let mut status = 0;
    // SAFETY: `status` is writable.
    let ended = unsafe { libc::waitpid(-1, &mut status, libc::WNOHANG) };
    (ended > 0).then(|| (ended as u32, ExitStatus::from_raw(status)))
}

fn descendants() -> Vec<u32> {
    let options = libc::WEXITED | libc::WNOHANG | libc::WNOWAIT;
    // SAFETY: the result is writable. The call fails if there is no child, which saves reading `/proc`.
    if unsafe { libc::waitid(libc::P_ALL, 0, MaybeUninit::zeroed().as_mut_ptr(), options) } != 0 {
        return Vec::new();
    }
    arcrt_listener::descendants(std::process::id() as i32)
        .into_iter()
        .skip(1)
        .map(|it| it as u32)
        .collect()
}

/// Has a process that listens search for leaks, and then send itself `signal`.
fn ask_to_end(child: libc::pid_t, signal: c_int) -> bool {
    ENDING_SIGNALS.contains(&signal)
        && Listener::of(child).is_some_and(|listener| {
            listener.state() == State::Idle
                && listener.leaves_to_default(signal)
                && listener.send(Request::to_end_by(signal)).is_ok()
        })
}

fn pass_on_next_signal(all: &sigset_t, child: libc::pid_t, has_asked: &mut bool) {
    let mut info = MaybeUninit::zeroed();
    // SAFETY: zero is a valid `siginfo_t`, and the child has not been reaped, so the id is its own.
    unsafe {
        let signal = libc::sigwaitinfo(all, info.as_mut_ptr());
        let info: libc::siginfo_t = info.assume_init();
        // A terminal signals the whole foreground group, so the program has those already. Its
        // hang-up goes to the session leader alone.
        let from_terminal = info.si_code == libc::SI_KERNEL
            && !(signal == libc::SIGHUP && libc::getsid(0) == libc::getpid())
            && signal != libc::SIGALRM;
        // What the program sends to its own group comes to us too.
        let from_program = signal == libc::SIGCHLD || info.si_pid() == child;
        if signal > 0 && !from_terminal && !from_program {
            // A second signal does not wait for the search.
            if !*has_asked && ask_to_end(child, signal) {
                *has_asked = true;
            } else {
                libc::kill(child, signal);
            }
        }
        if STOP_SIGNALS.contains(&signal) {
            raise_now(signal);
        }
    }
}

/// Dies by the signal that killed the program, but leaves the core dump to it.
pub fn end_as(status: ExitStatus) -> c_int {
    let signal = status.signal().unwrap_or(libc::SIGKILL);
    // SAFETY: neither call takes a pointer.
    unsafe {
        libc::prctl(libc::PR_SET_DUMPABLE, 0);
        libc::signal(signal, libc::SIG_DFL);
    }
    raise_now(signal);
    128 + signal
}

fn raise_now(signal: c_int) {
    let mut only = empty_set();
    // SAFETY: the set is initialised.
    unsafe {
        libc::sigaddset(&mut only, signal);
        libc::raise(signal);
        libc::sigprocmask(libc::SIG_UNBLOCK, &only, null_mut());
        libc::sigprocmask(libc::SIG_BLOCK, &only, null_mut());
    }
}

fn empty_set() -> sigset_t {
    let mut set = MaybeUninit::zeroed();
    // SAFETY: zero is a valid `sigset_t`.
    unsafe {
        libc::sigemptyset(set.as_mut_ptr());
        set.assume_init()
    }
}
