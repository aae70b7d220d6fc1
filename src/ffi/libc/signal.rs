//! `<signal.h>`, through which the program must not see our handlers. The C library's older calls do not
//! go through its exported `sigaction`, so they are here too.

use crate::check::process::actions::{self, Action};
use crate::check::process::{next, signals, threads};
use libc::{SA_NODEFER, SA_RESETHAND, SA_RESTART, SIG_ERR, c_int, sighandler_t, stack_t};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// The signals for which `signal` is not to restart system calls. Relaxed: it guards no other data.
static INTERRUPTING: AtomicU64 = AtomicU64::new(0);

fn bit(number: c_int) -> u64 {
    1 << (number.wrapping_sub(1) & 63)
}

/// Returns the old handler, or `SIG_ERR` with `errno` set.
fn set_handler(number: c_int, handler: sighandler_t, sa_flags: c_int) -> sighandler_t {
    // SAFETY: zero is a valid action.
    let mut new = Action { sa_sigaction: handler, sa_flags, ..unsafe { std::mem::zeroed() } };
    if sa_flags & SA_NODEFER == 0 {
        // SAFETY: it only sets a bit, or refuses the number.
        unsafe { libc::sigaddset(&mut new.sa_mask, number) };
    }
    // No signal has the number zero, so the call fails as it should.
    let number = if handler == SIG_ERR { 0 } else { number };
    actions::exchange(number, Some(new)).map_or(SIG_ERR, |old| old.sa_sigaction)
}

fn set_lasting_handler(number: c_int, handler: sighandler_t) -> sighandler_t {
    let restarts = INTERRUPTING.load(Relaxed) & bit(number) == 0;
    set_handler(number, handler, if restarts { SA_RESTART } else { 0 })
}

super::stand_ins! {
    fn sigaction(number: c_int, new: *const Action, old: *mut Action) -> c_int {
        let new = new.as_ref().copied();
        if new.is_some_and(|new| new.sa_flags & libc::SA_ONSTACK != 0) {
            signals::leave_stacks_to_the_program();
        }
        let Some(replaced) = actions::exchange(number, new) else { return -1 };
        if !old.is_null() {
            old.write(replaced);
        }
        0
    }

    fn signal(number: c_int, handler: sighandler_t) -> sighandler_t {
        set_lasting_handler(number, handler)
    }

    fn bsd_signal(number: c_int, handler: sighandler_t) -> sighandler_t {
        set_lasting_handler(number, handler)
    }

    fn ssignal(number: c_int, handler: sighandler_t) -> sighandler_t {
        set_lasting_handler(number, handler)
    }

    /// The `signal` of strict ISO C.
    fn __sysv_signal(number: c_int, handler: sighandler_t) -> sighandler_t {
        set_handler(number, handler, SA_RESETHAND | SA_NODEFER)
    }

    fn sysv_signal(number: c_int, handler: sighandler_t) -> sighandler_t {
        set_handler(number, handler, SA_RESETHAND | SA_NODEFER)
    }

    fn siginterrupt(number: c_int, interrupts: c_int) -> c_int {
        // It changes only a flag that a stand-in shares with the program's action.
        let result = next::siginterrupt(number, interrupts);
        match (result, interrupts) {
            (0, 0) => _ = INTERRUPTING.fetch_and(!bit(number), Relaxed),
            (0, _) => _ = INTERRUPTING.fetch_or(bit(number), Relaxed),
            _ => {}
        }
        result
    }

    fn sigset(number: c_int, handler: sighandler_t) -> sighandler_t {
        const SIG_HOLD: sighandler_t = 2;
        let (old, how) = match handler {
            SIG_HOLD => (actions::exchange(number, None).map_or(SIG_ERR, |it| it.sa_sigaction), libc::SIG_BLOCK),
            _ => (set_handler(number, handler, 0), libc::SIG_UNBLOCK),
        };
        let [mut only, mut blocked]: [libc::sigset_t; 2] = std::mem::zeroed();
        if old == SIG_ERR
            || libc::sigaddset(&mut only, number) != 0
            || libc::sigprocmask(how, &only, &mut blocked) != 0
        {
            return SIG_ERR;
        }
        if libc::sigismember(&blocked, number) == 1 { SIG_HOLD } else { old }
    }

    fn sigaltstack(new: *const stack_t, old: *mut stack_t) -> c_int {
        let result = next::sigaltstack(new, old);
        if let Some(old) = old.as_mut().filter(|_| result == 0) {
            signals::hide_stack(old);
        }
        if !new.is_null() && result == 0 {
            threads::note_signal_stack(signals::current_stack().ss_sp.addr());
        }
        result
    }
}
