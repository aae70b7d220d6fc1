//! `<signal.h>`, through which the program must not see the handler for crashes.

use crate::check::process::{next, signals};
use libc::{c_int, sighandler_t, stack_t};

super::stand_ins! {
    fn sigaction(number: c_int, new: *const libc::sigaction, old: *mut libc::sigaction) -> c_int {
        if new.as_ref().is_some_and(|new| new.sa_flags & libc::SA_ONSTACK != 0) {
            signals::leave_stacks_to_the_program();
        }
        signals::unseen(number, || next::sigaction(number, new, old))
    }

    fn signal(number: c_int, handler: sighandler_t) -> sighandler_t {
        signals::unseen(number, || next::signal(number, handler))
    }

    /// The `signal` of strict ISO C.
    fn __sysv_signal(number: c_int, handler: sighandler_t) -> sighandler_t {
        signals::unseen(number, || next::__sysv_signal(number, handler))
    }

    fn sysv_signal(number: c_int, handler: sighandler_t) -> sighandler_t {
        signals::unseen(number, || next::__sysv_signal(number, handler))
    }

    fn bsd_signal(number: c_int, handler: sighandler_t) -> sighandler_t {
        signals::unseen(number, || next::signal(number, handler))
    }

    fn sigset(number: c_int, handler: sighandler_t) -> sighandler_t {
        signals::unseen(number, || next::sigset(number, handler))
    }

    fn sigaltstack(new: *const stack_t, old: *mut stack_t) -> c_int {
        let result = next::sigaltstack(new, old);
        if let Some(old) = old.as_mut().filter(|_| result == 0) {
            signals::hide_stack(old);
        }
        result
    }
}
