//! `<signal.h>`, through which the program must not see our handlers.

use crate::check::process::{next, signals, threads};
use libc::{c_int, sighandler_t, stack_t};

super::stand_ins! {
    fn sigaction(number: c_int, new: *const libc::sigaction, old: *mut libc::sigaction) -> c_int {
        if new.as_ref().is_some_and(|new| new.sa_flags & libc::SA_ONSTACK != 0) {
            signals::leave_stacks_to_the_program();
        }
        let handler = new.as_ref().map(|new| new.sa_sigaction);
        signals::unseen(number, handler, || next::sigaction(number, new, old))
    }

    fn signal(number: c_int, handler: sighandler_t) -> sighandler_t {
        signals::unseen(number, Some(handler), || next::signal(number, handler))
    }

    /// The `signal` of strict ISO C.
    fn __sysv_signal(number: c_int, handler: sighandler_t) -> sighandler_t {
        signals::unseen(number, Some(handler), || next::__sysv_signal(number, handler))
    }

    fn sysv_signal(number: c_int, handler: sighandler_t) -> sighandler_t {
        signals::unseen(number, Some(handler), || next::__sysv_signal(number, handler))
    }

    fn bsd_signal(number: c_int, handler: sighandler_t) -> sighandler_t {
        signals::unseen(number, Some(handler), || next::signal(number, handler))
    }

    /// It also reads and sets the thread's mask, so `unseen` cannot run the C library's.
    fn sigset(number: c_int, handler: sighandler_t) -> sighandler_t {
        const SIG_HOLD: sighandler_t = 2;
        let [mut new, mut old]: [libc::sigaction; 2] = std::mem::zeroed();
        let [mut only, mut blocked]: [libc::sigset_t; 2] = std::mem::zeroed();
        new.sa_sigaction = handler;
        let (new, how) = match handler {
            SIG_HOLD => (std::ptr::null(), libc::SIG_BLOCK),
            _ => (&raw const new, libc::SIG_UNBLOCK),
        };
        if libc::sigaddset(&mut only, number) != 0
            || signals::unseen(number, Some(handler), || next::sigaction(number, new, &mut old)) != 0
            || libc::sigprocmask(how, &only, &mut blocked) != 0
        {
            return libc::SIG_ERR;
        }
        if libc::sigismember(&blocked, number) == 1 { SIG_HOLD } else { old.sa_sigaction }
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
