//! The stand-in for a signal handler that may end in a `longjmp`. A program may jump out of a retain or
//! a release, but the checks record those under locks. So a signal that interrupts them is put off until
//! they have ended.

use super::actions;
use super::signals::{self, ALL_BUT_CRASHES};
use crate::sys::image;
use crate::sys::inside::Inside;
use crate::sys::kernel::{self, EVERY_SIGNAL, SignalMask};
use libc::{c_int, c_void, siginfo_t};

const JUMPS: [&str; 4] = ["siglongjmp", "longjmp", "_longjmp", "__longjmp_chk"];
/// The kernel's. The C library keeps the first few for itself.
pub const FIRST_REAL_TIME: c_int = 32;

/// Any other handler is left alone, so that most programs get each signal just where it comes.
pub fn may_jump(handler: usize) -> bool {
    let jumps = |image: &image::Image| {
        let imports_one = JUMPS.iter().any(|name| image.mentions(name));
        Some(imports_one && arcrt_findings::is_own_code(image.path.to_str().unwrap_or_default()))
    };
    image::with_containing(handler, jumps) == Some(true)
}

#[inline(never)]
pub extern "C-unwind" fn pass_on(signal: c_int, info: *mut siginfo_t, context: *mut c_void) {
    // SAFETY: the kernel gave both, as `SA_SIGINFO` asks.
    if Inside::is_sure_to_end() && unsafe { put_off(signal, info, context.cast()) } {
        return;
    }
    if let Some(handler) = actions::programs_handler(signal) {
        Inside::interrupt(|| handler(signal, info, context));
    }
}

/// Sends the signal again, and has the interrupted code go on with signals blocked. False if it cannot.
///
/// # Safety
/// The arguments must be those of the running handler.
unsafe fn put_off(signal: c_int, info: *mut siginfo_t, context: *mut libc::ucontext_t) -> bool {
    // SAFETY: the caller's promise. Of the C library's wide mask, the kernel's frame has one word.
    let (code, resumed) =
        unsafe { ((*info).si_code, &mut *(&raw mut (*context).uc_sigmask).cast::<SignalMask>()) };
    // The second kind carries values that must stay in order.
    if signals::is_crash(signal) || signal >= FIRST_REAL_TIME && code == libc::SI_QUEUE {
        return false;
    }
    let in_handler = kernel::replace_signal_mask(EVERY_SIGNAL);
    if !signals::send_again(signal, info) {
        kernel::replace_signal_mask(in_handler);
        return false;
    }
    actions::give_turn_back(signal);
    // All of them, or another's handler could run between the end of the checks and the unblocking.
    Inside::set_mask_on_leaving(*resumed);
    *resumed |= ALL_BUT_CRASHES;
    true
}
