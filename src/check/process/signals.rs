//! A handler for crashes that the program cannot see. It stands wherever the program's action is
//! the default, and steps aside for each call that reads or sets an action.

use super::{next, pages, relay, thread};
use crate::sys::fork::Forkable;
use crate::sys::kernel;
use crate::sys::signal_lock::SignalLock;
use crate::sys::thread::ExitHook;
use libc::{SIG_DFL, c_int, c_void, siginfo_t, stack_t};
use std::ptr::{null, null_mut};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

pub const CRASHES: [(c_int, &str); 6] = [
    (libc::SIGSEGV, "SIGSEGV"),
    (libc::SIGBUS, "SIGBUS"),
    (libc::SIGILL, "SIGILL"),
    (libc::SIGFPE, "SIGFPE"),
    (libc::SIGTRAP, "SIGTRAP"),
    (libc::SIGABRT, "SIGABRT"),
];

const FAULTS: [c_int; 3] = [libc::SIGSEGV, libc::SIGBUS, libc::SIGILL];

/// With one page at the bottom that faults.
const STACK_SIZE: usize = 256 << 10;

pub type Handler = extern "C-unwind" fn(c_int, *mut siginfo_t, *mut c_void);

pub struct Actions {
    ours: Option<Handler>,
    /// The program's action for each of `CRASHES`, where ours is in its place.
    displaced: [Option<libc::sigaction>; CRASHES.len()],
}

impl Forkable for Actions {}

pub static ACTIONS: SignalLock<Actions> =
    SignalLock::new(Actions { ours: None, displaced: [None; _] });
/// Spares other processes the lock. Relaxed: the lock orders the rest.
static IS_CATCHING: AtomicBool = AtomicBool::new(false);
/// Relaxed: whoever sets it then takes the lock.
static SEES_EVERY_FAULT: AtomicBool = AtomicBool::new(false);

fn index_of(signal: c_int) -> Option<usize> {
    CRASHES.iter().position(|&(crash, _)| crash == signal)
}

pub fn catch_crashes(handler: Handler) {
    IS_CATCHING.store(true, Relaxed);
    ACTIONS.with(|actions| {
        actions.ours = Some(handler);
        actions.stand_in_everywhere();
    });
    provide_stack();
}

/// From now on our handler also sees the faults that the program handles, and passes them on.
pub fn see_every_fault() {
    if !SEES_EVERY_FAULT.load(Relaxed) {
        SEES_EVERY_FAULT.store(true, Relaxed);
        ACTIONS.with(Actions::stand_in_everywhere);
    }
}

impl Actions {
    fn stand_in_everywhere(&mut self) {
        (0..CRASHES.len()).for_each(|index| self.stand_in(index));
    }

    fn stand_in(&mut self, index: usize) {
        let (signal, Some(ours)) = (CRASHES[index].0, self.ours) else { return };
        // SAFETY: zero is a valid action, and the handler has the signature that the flag asks for.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            next::sigaction(signal, null(), &mut action);
            let flags = match action.sa_sigaction {
                SIG_DFL => libc::SA_ONSTACK,
                handler if handler == libc::SIG_IGN || handler == ours as usize => return,
                _ if SEES_EVERY_FAULT.load(Relaxed) && FAULTS.contains(&signal) => {
                    action.sa_flags & !libc::SA_RESETHAND
                }
                _ => return,
            };
            self.displaced[index] = Some(action);
            (action.sa_sigaction, action.sa_flags) = (ours as usize, flags | libc::SA_SIGINFO);
            next::sigaction(signal, &action, null_mut());
        }
    }

    fn step_aside(&self, index: usize) {
        let (signal, Some(action)) = (CRASHES[index].0, &self.displaced[index]) else { return };
        // SAFETY: zero is a valid action, and the other is one that the program had.
        unsafe {
            let mut current: libc::sigaction = std::mem::zeroed();
            next::sigaction(signal, null(), &mut current);
            // A bare system call may have replaced ours.
            if self.ours.is_some_and(|ours| ours as usize == current.sa_sigaction) {
                next::sigaction(signal, action, null_mut());
            }
        }
    }
}

/// Runs `call`, which reads the action for `signal` or gives it the handler `new`, as if there were no
/// handler of ours.
pub fn unseen<T>(signal: c_int, new: Option<usize>, call: impl FnOnce() -> T) -> T {
    if !IS_CATCHING.load(Relaxed) {
        return call();
    }
    let Some(index) = index_of(signal) else { return relay::unseen(signal, new, call) };
    ACTIONS.with(|actions| {
        actions.step_aside(index);
        let result = call();
        // A child of `vfork` has its own actions, but this table is its parent's.
        if super::owns_its_memory() {
            actions.displaced[index] = None;
            actions.stand_in(index);
        }
        result
    })
}

pub fn name(signal: c_int) -> &'static str {
    index_of(signal).map_or("a signal", |index| CRASHES[index].1)
}

/// Lets `signal` end the process from now on.
pub fn stop_catching(signal: c_int) {
    // SAFETY: the default is a valid action.
    unsafe { next::signal(signal, SIG_DFL) };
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

/// The handler that ours stands before, if any, for a signal that has just come.
pub fn programs_handler(signal: c_int) -> Option<Handler> {
    ACTIONS.with(|actions| {
        let displaced = actions.displaced[index_of(signal)?].as_mut()?;
        let handler = Some(displaced.sa_sigaction).filter(|&handler| handler != SIG_DFL)?;
        if displaced.sa_flags & libc::SA_RESETHAND != 0 {
            displaced.sa_sigaction = SIG_DFL;
        }
        // SAFETY: the kernel too passes all three arguments to a handler that takes one.
        Some(unsafe { std::mem::transmute::<usize, Handler>(handler) })
    })
}

const NO_STACK: stack_t = stack_t { ss_sp: null_mut(), ss_flags: libc::SS_DISABLE, ss_size: 0 };

pub fn current_stack() -> stack_t {
    let mut current = NO_STACK;
    // SAFETY: it only fills in the result.
    unsafe { next::sigaltstack(null(), &mut current) };
    current
}

/// Relaxed: a thread that sees it late still has a stack that ends in a fault.
static PROGRAM_WANTS_STACKS: AtomicBool = AtomicBool::new(false);

/// A handler that asks for a signal stack where the program has set none must not get our small one.
pub fn leave_stacks_to_the_program() {
    PROGRAM_WANTS_STACKS.store(true, Relaxed);
    if super::owns_its_memory() {
        withdraw_stack(null_mut());
    }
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
