//! The signals of a crash: how one ends the process, and the stack on which it is handled.

use super::{next, pages, thread};
use crate::sys::kernel::{self, SignalMask};
use crate::sys::thread::ExitHook;
use libc::{SIG_DFL, c_int, c_void, siginfo_t, stack_t};
use std::ptr::{null, null_mut};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

const CRASHES: [(c_int, &str); 6] = [
    (libc::SIGSEGV, "SIGSEGV"),
    (libc::SIGBUS, "SIGBUS"),
    (libc::SIGILL, "SIGILL"),
    (libc::SIGFPE, "SIGFPE"),
    (libc::SIGTRAP, "SIGTRAP"),
    (libc::SIGABRT, "SIGABRT"),
];

pub const ALL_BUT_CRASHES: SignalMask = {
    let (mut mask, mut index) = (kernel::EVERY_SIGNAL, 0);
    while index < CRASHES.len() {
        mask &= !(1 << (CRASHES[index].0 - 1));
        index += 1;
    }
    mask
};

/// With one page at the bottom that faults.
const STACK_SIZE: usize = 256 << 10;

pub type Handler = extern "C-unwind" fn(c_int, *mut siginfo_t, *mut c_void);

/// Returns the mask as it was.
pub fn block_all_but_crashes() -> SignalMask {
    let mask = kernel::replace_signal_mask(kernel::EVERY_SIGNAL);
    kernel::replace_signal_mask(mask | ALL_BUT_CRASHES);
    mask
}

pub fn is_crash(signal: c_int) -> bool {
    CRASHES.iter().any(|&(crash, _)| crash == signal)
}

pub fn name(signal: c_int) -> &'static str {
    CRASHES.iter().find(|&&(crash, _)| crash == signal).map_or("a signal", |it| it.1)
}

/// Lets `signal` end the process from now on. For `SIGABRT`, glibc's `sigaction` would wait for a lock
/// that `posix_spawn` and `fork` hold, and in a copy of the process nobody is left to give that up.
pub fn stop_catching(signal: c_int) {
    // The kernel's action: a handler, flags, a restorer and a mask.
    let default = [SIG_DFL, 0, 0, 0];
    let action = (&raw const default).expose_provenance();
    let arguments = [signal as usize, action, 0, size_of::<SignalMask>()];
    // SAFETY: the default is a valid action, and the call only reads it.
    let _ = unsafe { kernel::call(libc::SYS_rt_sigaction, &arguments) };
}

/// For our handler: has the same signal end the process as the handler returns, so that a core file
/// shows the place of the crash.
pub fn end_by(signal: c_int, info: *mut siginfo_t, is_fault: bool) {
    // A fault happens again by itself, and qemu aborts if it is sent one. The timer is for when
    // another thread has made the memory valid meanwhile.
    if is_fault {
        return end_after(signal, Duration::from_millis(10));
    }
    stop_catching(signal);
    if !send_again(signal, info) {
        // SAFETY: it has no preconditions.
        unsafe { libc::raise(signal) };
    }
}

/// Sends the calling thread the signal that it is handling. False if the kernel refuses.
pub fn send_again(signal: c_int, info: *mut siginfo_t) -> bool {
    // SAFETY: the kernel only reads `info`, and a thread may send itself any.
    unsafe {
        let (process, thread) = (std::process::id() as usize, libc::gettid() as usize);
        let arguments = [process, thread, signal as usize, info.expose_provenance()];
        kernel::call(libc::SYS_rt_tgsigqueueinfo, &arguments).is_ok()
    }
}

/// Has `signal` end the process after `delay`, whatever the calling thread is doing by then.
pub fn end_after(signal: c_int, delay: Duration) {
    stop_catching(signal);
    let signal_bit = 1 << (signal - 1);
    kernel::replace_signal_mask(kernel::EVERY_SIGNAL & !signal_bit & !(1 << (libc::SIGABRT - 1)));
    // SAFETY: zero is valid for both structures, and the calls only read them.
    unsafe {
        let (mut event, mut time, mut timer): (libc::sigevent, libc::itimerspec, _) =
            std::mem::zeroed();
        (event.sigev_notify, event.sigev_signo) = (libc::SIGEV_SIGNAL, signal);
        (time.it_value.tv_sec, time.it_value.tv_nsec) =
            (delay.as_secs() as _, delay.subsec_nanos().into());
        if libc::timer_create(libc::CLOCK_MONOTONIC, &mut event, &mut timer) == 0 {
            libc::timer_settime(timer, 0, &time, null_mut());
        }
    }
}

const NO_STACK: stack_t = stack_t { ss_sp: null_mut(), ss_flags: libc::SS_DISABLE, ss_size: 0 };

pub fn current_stack() -> stack_t {
    let mut current = NO_STACK;
    // SAFETY: it only fills in the result.
    unsafe { next::sigaltstack(null(), &mut current) };
    current
}

/// Relaxed: a thread that has missed it goes without.
static IS_CATCHING: AtomicBool = AtomicBool::new(false);
/// Relaxed: a thread that sees it late still has a stack that ends in a fault.
static PROGRAM_WANTS_STACKS: AtomicBool = AtomicBool::new(false);

/// A handler that asks for a signal stack where the program has set none must not get our small one.
pub fn leave_stacks_to_the_program() {
    PROGRAM_WANTS_STACKS.store(true, Relaxed);
    if super::owns_its_memory() {
        withdraw_stack(null_mut());
    }
}

/// From now on, each new thread gets a stack for the handler.
pub fn provide_stacks() {
    IS_CATCHING.store(true, Relaxed);
    provide_stack();
}

/// Gives the calling thread room for the handler, for when its own stack is used up.
pub fn provide_stack() {
    static AT_EXIT: ExitHook = ExitHook::new(withdraw_stack);
    if IS_CATCHING.load(Relaxed)
        && !PROGRAM_WANTS_STACKS.load(Relaxed)
        && current_stack().ss_flags & libc::SS_DISABLE != 0
        && let Some(start) = pages::map(STACK_SIZE, pages::READ_WRITE)
    {
        AT_EXIT.arm();
        thread::current().signal_stack.set(start);
        let ss_sp = std::ptr::with_exposed_provenance_mut(start);
        // SAFETY: the memory is ours, and stays until `withdraw_stack`.
        unsafe {
            pages::protect(pages::around(start..start + 1), libc::PROT_NONE);
            next::sigaltstack(&stack_t { ss_sp, ss_flags: 0, ss_size: STACK_SIZE }, null_mut())
        };
    }
}

extern "C" fn withdraw_stack(_: *mut c_void) {
    let (own, current) = (&thread::current().signal_stack, current_stack());
    // SAFETY: once the kernel has let go of the stack, nothing uses it. It refuses while that is in use.
    unsafe {
        if own.get() != 0
            && (current.ss_sp.addr() != own.get() || next::sigaltstack(&NO_STACK, null_mut()) == 0)
        {
            let start = own.take();
            pages::unmap(start..start + STACK_SIZE);
        }
    }
}

/// Makes `stack` what the program would have been told without ours.
pub fn hide_stack(stack: &mut stack_t) {
    if stack.ss_sp.addr() == thread::current().signal_stack.get() {
        *stack = NO_STACK;
    }
}
