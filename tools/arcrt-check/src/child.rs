//! Running the program so that whoever started us cannot tell the difference.

use libc::{c_int, sigset_t};
use std::io;
use std::mem::MaybeUninit;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, ExitStatus};
use std::ptr::null_mut;

/// Job control must stop us too, or the shell would not see the job stop.
const STOP_SIGNALS: [c_int; 3] = [libc::SIGTSTP, libc::SIGTTIN, libc::SIGTTOU];

/// Passes on each signal that is sent to us, and returns with signals still blocked. `id` gets the
/// program's process number.
pub fn run(mut command: Command, id: &mut u32) -> io::Result<ExitStatus> {
    let (mut all, mut inherited) = (empty_set(), empty_set());
    // SAFETY: the sets are initialised, and no handler is involved: after an `exec`, an action is
    // the default or to ignore. The closure makes only async-signal-safe calls.
    unsafe {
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
    let mut child = command.spawn()?;
    *id = child.id();
    loop {
        if let Some(status) = child.try_wait()? {
            return Ok(status);
        }
        pass_on_next_signal(&all, child.id() as libc::pid_t);
    }
}

fn pass_on_next_signal(all: &sigset_t, child: libc::pid_t) {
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
            libc::kill(child, signal);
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
