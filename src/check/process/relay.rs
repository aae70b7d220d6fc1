//! A stand-in for each signal handler that may end in a `longjmp`. A program may jump out of a retain or
//! a release, but the checks record those under locks. So a signal that interrupts them is put off until
//! they have ended.

use super::{next, signals};
use crate::sys::image;
use crate::sys::inside::Inside;
use crate::sys::kernel::{self, EVERY_SIGNAL, SignalMask};
use libc::{SA_RESETHAND, SA_SIGINFO, SIG_DFL, c_int, c_void, siginfo_t};
use std::ptr::{null, null_mut};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

const JUMPS: [&str; 4] = ["siglongjmp", "longjmp", "_longjmp", "__longjmp_chk"];
const FIRST_REAL_TIME: c_int = 32;

/// Of one signal. Relaxed: it changes under [`signals::ACTIONS`], before the system call that lets
/// `pass_on` read it.
struct Relay {
    /// The program's latest that may jump, or zero. It stays, since a signal may still be on its way.
    handler: AtomicUsize,
    takes_info: AtomicBool,
}

static RELAYS: [Relay; SignalMask::BITS as usize + 1] =
    [const { Relay { handler: AtomicUsize::new(0), takes_info: AtomicBool::new(false) } }; _];

/// Any other handler is left alone, so that most programs get each signal just where it comes.
fn may_jump(handler: usize) -> bool {
    let jumps = |image: &image::Image| {
        let imports_one = JUMPS.iter().any(|name| image.mentions(name));
        Some(imports_one && arcrt_findings::is_own_code(image.path.to_str().unwrap_or_default()))
    };
    image::with_containing(handler, jumps) == Some(true)
}

/// Runs `call`, which reads the action for `signal` or gives it the handler `new`, as if there were no relay.
pub fn unseen<T>(signal: c_int, new: Option<usize>, call: impl FnOnce() -> T) -> T {
    let Some(relay) = RELAYS.get(signal as usize) else { return call() };
    let jumper = new.filter(|&new| may_jump(new));
    if jumper.is_none() && relay.handler.load(Relaxed) == 0 {
        return call();
    }
    signals::ACTIONS.with(|_| {
        relay.step_aside(signal);
        let result = call();
        // A child of `vfork` has its own actions, but this table is its parent's.
        if super::owns_its_memory() {
            relay.stand_in(signal, jumper.unwrap_or(relay.handler.load(Relaxed)));
        }
        result
    })
}

/// Lets `edit` change the action for `signal`, if its handler is `expected`.
fn change(signal: c_int, expected: usize, edit: impl FnOnce(&mut libc::sigaction)) {
    // SAFETY: zero is a valid action, and each caller puts in a handler for this signal.
    unsafe {
        let mut action = std::mem::zeroed();
        if next::sigaction(signal, null(), &mut action) == 0 && action.sa_sigaction == expected {
            edit(&mut action);
            next::sigaction(signal, &action, null_mut());
        }
    }
}

impl Relay {
    fn stand_in(&self, signal: c_int, handler: usize) {
        change(signal, handler, |action| {
            self.handler.store(handler, Relaxed);
            self.takes_info.store(action.sa_flags & SA_SIGINFO != 0, Relaxed);
            action.sa_sigaction = pass_on as signals::Handler as usize;
            action.sa_flags |= SA_SIGINFO;
        });
    }

    fn step_aside(&self, signal: c_int) {
        change(signal, pass_on as signals::Handler as usize, |action| {
            action.sa_sigaction = self.handler.load(Relaxed);
            if !self.takes_info.load(Relaxed) {
                action.sa_flags &= !SA_SIGINFO;
            }
        });
    }
}

#[inline(never)]
extern "C-unwind" fn pass_on(signal: c_int, info: *mut siginfo_t, context: *mut c_void) {
    // SAFETY: the kernel gave both, as `SA_SIGINFO` asks.
    if Inside::is_active() && unsafe { put_off(signal, info, context.cast()) } {
        return;
    }
    let handler = RELAYS[signal as usize].handler.load(Relaxed);
    // SAFETY: the program gave it for this signal. The kernel too passes all three arguments to a
    // handler that takes one.
    unsafe { std::mem::transmute::<usize, signals::Handler>(handler)(signal, info, context) }
}

/// Sends the signal again, and has the interrupted code go on with signals blocked. False if it cannot.
///
/// # Safety
/// The arguments must be those of the running handler.
unsafe fn put_off(signal: c_int, info: *mut siginfo_t, context: *mut libc::ucontext_t) -> bool {
    // SAFETY: the caller's promise. Of the C library's wide mask, the kernel's frame has one word.
    let (code, resumed) =
        unsafe { ((*info).si_code, &mut *(&raw mut (*context).uc_sigmask).cast::<SignalMask>()) };
    // These carry values that must stay in order.
    if signal >= FIRST_REAL_TIME && code == libc::SI_QUEUE {
        return false;
    }
    let in_handler = kernel::replace_signal_mask(EVERY_SIGNAL);
    if !signals::send_again(signal, info) {
        kernel::replace_signal_mask(in_handler);
        return false;
    }
    // The one turn of such a handler is still to come.
    change(signal, SIG_DFL, |action| {
        if action.sa_flags & SA_RESETHAND != 0 {
            action.sa_sigaction = pass_on as signals::Handler as usize;
        }
    });
    // All of them, or another's handler could run between the end of the checks and the unblocking.
    Inside::set_mask_on_leaving(*resumed);
    *resumed |= signals::CRASHES.iter().fold(EVERY_SIGNAL, |all, it| all & !(1 << (it.0 - 1)));
    true
}
