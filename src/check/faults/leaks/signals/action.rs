//! What the kernel does with a signal, and how to have it come again.

use crate::sys::kernel;
use std::ffi::c_int;
use std::ptr::null_mut;
use std::sync::atomic::{AtomicI32, Ordering::Relaxed};
use std::time::Duration;

/// Relaxed: it guards no other data.
static TIMER: AtomicI32 = AtomicI32::new(-1);

/// The pointers are valid only if the kernel calls it for an action that `has_details`.
pub type Handler = extern "C" fn(c_int, *const libc::siginfo_t, *const libc::ucontext_t);

pub struct Action(libc::sigaction);

impl Action {
    pub fn of(signal: c_int) -> Self {
        // SAFETY: zero is a valid action, and the call only fills it in.
        unsafe {
            let mut action = std::mem::zeroed();
            libc::sigaction(signal, null_mut(), &mut action);
            Self(action)
        }
    }

    pub fn is_default(&self) -> bool {
        self.0.sa_sigaction == libc::SIG_DFL
    }

    pub fn runs(&self, handler: Handler) -> bool {
        self.0.sa_sigaction == handler as usize
    }

    pub fn has_details(&self) -> bool {
        self.0.sa_flags & libc::SA_SIGINFO != 0
    }
}

pub fn set(signal: c_int, handler: Option<Handler>) {
    // SAFETY: zero is a valid action, and the handler takes the arguments of `SA_SIGINFO`.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        action.sa_sigaction = handler.map_or(libc::SIG_DFL, |handler| handler as usize);
        action.sa_flags = libc::SA_SIGINFO | libc::SA_NODEFER;
        libc::sigaction(signal, &action, null_mut());
    }
}

pub fn raise(signal: c_int) {
    // SAFETY: it takes no pointers.
    unsafe { libc::raise(signal) };
}

/// For a handler, whose return puts the thread's mask back.
pub fn raise_on_return(signal: c_int) {
    kernel::replace_signal_mask(kernel::EVERY_SIGNAL);
    raise(signal);
}

pub fn end_by(signal: c_int) -> ! {
    set(signal, None);
    kernel::replace_signal_mask(!(1 << (signal - 1)));
    raise(signal);
    wait_for_the_end()
}

pub fn wait_for_the_end() -> ! {
    loop {
        kernel::sleep(Duration::from_secs(3600));
    }
}

/// Replaces the timer of any earlier call. False if no timer can be had.
pub fn send_later(signal: c_int, delay: Duration, value: usize) -> bool {
    // SAFETY: zero is valid for both structures, and they outlive the calls, which are made bare
    // since glibc's may allocate.
    unsafe {
        let (mut event, mut time, mut timer): (libc::sigevent, libc::itimerspec, c_int) =
            std::mem::zeroed();
        (event.sigev_notify, event.sigev_signo) = (libc::SIGEV_SIGNAL, signal);
        event.sigev_value.sival_ptr = std::ptr::without_provenance_mut(value);
        (time.it_value.tv_sec, time.it_value.tv_nsec) =
            (delay.as_secs() as _, delay.subsec_nanos().into());
        let clock = libc::CLOCK_MONOTONIC;
        if libc::syscall(libc::SYS_timer_create, clock, &raw const event, &raw mut timer) != 0 {
            return false;
        }
        if let earlier @ 0.. = TIMER.swap(timer, Relaxed) {
            libc::syscall(libc::SYS_timer_delete, earlier);
        }
        libc::syscall(libc::SYS_timer_settime, timer, 0, &raw const time, 0usize) == 0
    }
}

/// A child inherits no timers.
pub fn after_fork() {
    TIMER.store(-1, Relaxed);
}
