//! Handlers of ours that stand in for the program's signal actions, where the program cannot see them.
//! One is for crashes, wherever the program's action is the default. The other is `relay`'s.

use super::signals::{Handler, is_crash};
use super::{next, relay};
use crate::sys::fork::Forkable;
use crate::sys::kernel::SignalMask;
use crate::sys::signal_lock::SignalLock;
use libc::{SA_ONSTACK, SA_RESETHAND, SA_SIGINFO, SIG_DFL, SIG_IGN, c_int, sighandler_t};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

pub type Action = libc::sigaction;

const FAULTS: [c_int; 3] = [libc::SIGSEGV, libc::SIGBUS, libc::SIGILL];
/// The flags in which a stand-in may differ from the program's action.
const CHANGED_FLAGS: c_int = SA_ONSTACK | SA_RESETHAND | SA_SIGINFO;

pub struct Actions {
    for_crashes: Option<Handler>,
    /// For each signal, the handler and flags that a stand-in last took the place of. They stay when
    /// it goes, since a signal may still be on its way to it.
    displaced: [(sighandler_t, c_int); SignalMask::BITS as usize + 1],
}

impl Forkable for Actions {}

pub static ACTIONS: SignalLock<Actions> =
    SignalLock::new(Actions { for_crashes: None, displaced: [(SIG_DFL, 0); _] });
/// Spares other processes the lock. Relaxed: the lock orders the rest.
static IS_WATCHING: AtomicBool = AtomicBool::new(false);
/// Relaxed: whoever sets it then takes the lock.
static SEES_EVERY_FAULT: AtomicBool = AtomicBool::new(false);

pub fn watch(for_crashes: Option<Handler>) {
    ACTIONS.with(|actions| actions.for_crashes = for_crashes);
    IS_WATCHING.store(true, Relaxed);
    (1..relay::FIRST_REAL_TIME).chain(libc::SIGRTMIN()..=libc::SIGRTMAX()).for_each(stand_in);
}

/// From now on the handler for crashes also sees the faults that the program handles, and passes them on.
pub fn see_every_fault() {
    if !SEES_EVERY_FAULT.load(Relaxed) {
        SEES_EVERY_FAULT.store(true, Relaxed);
        FAULTS.into_iter().for_each(stand_in);
    }
}

/// For the action that `signal` has now, if that needs a stand-in.
fn stand_in(signal: c_int) {
    let jumper = jumper_of(in_the_kernel(signal, None));
    ACTIONS.with(|actions| {
        let action = actions.exchange(signal, None, None)?;
        actions.stand_in_for(signal, action, jumper)?;
        actions.exchange(signal, Some(action), jumper)
    });
}

/// Call it outside the lock, since an older glibc takes the dynamic linker's for this.
fn jumper_of(action: Option<Action>) -> Option<sighandler_t> {
    action.map(|it| it.sa_sigaction).filter(|&handler| relay::may_jump(handler))
}

/// `sigaction` as it would be without stand-ins. Absent, with `errno` set, if it fails.
pub fn exchange(signal: c_int, new: Option<Action>) -> Option<Action> {
    if !IS_WATCHING.load(Relaxed) {
        return in_the_kernel(signal, new);
    }
    let jumper = jumper_of(new);
    ACTIONS.with(|actions| actions.exchange(signal, new, jumper))
}

fn in_the_kernel(signal: c_int, new: Option<Action>) -> Option<Action> {
    let new = new.as_ref().map_or(std::ptr::null(), std::ptr::from_ref);
    // SAFETY: zero is a valid action. The new one is the program's, or has a handler of ours with the
    // signature that `SA_SIGINFO` asks for.
    unsafe {
        let mut old = std::mem::zeroed();
        (next::sigaction(signal, new, &mut old) == 0).then_some(old)
    }
}

impl Actions {
    fn exchange(
        &mut self,
        signal: c_int,
        new: Option<Action>,
        jumper: Option<sighandler_t>,
    ) -> Option<Action> {
        // A child of `vfork` has its own actions, but this table is its parent's.
        let ours = new.and_then(|new| self.stand_in_for(signal, new, jumper));
        let ours = ours.filter(|_| super::owns_its_memory());
        let mut old = in_the_kernel(signal, ours.or(new))?;
        if self.is_ours(old.sa_sigaction) {
            let (handler, flags) = self.displaced[signal as usize];
            old.sa_sigaction = handler;
            old.sa_flags = old.sa_flags & !CHANGED_FLAGS | flags & CHANGED_FLAGS;
        }
        if let Some(new) = ours.and(new) {
            self.displaced[signal as usize] = (new.sa_sigaction, new.sa_flags);
        }
        Some(old)
    }

    fn is_ours(&self, handler: sighandler_t) -> bool {
        [self.for_crashes, Some(relay::pass_on)].iter().flatten().any(|&it| it as usize == handler)
    }

    fn stand_in_for(
        &self,
        signal: c_int,
        action: Action,
        jumper: Option<sighandler_t>,
    ) -> Option<Action> {
        let for_crashes = self.for_crashes.filter(|_| is_crash(signal));
        let sees_fault = SEES_EVERY_FAULT.load(Relaxed) && FAULTS.contains(&signal);
        let (ours, flags) = match action.sa_sigaction {
            SIG_DFL => (for_crashes?, action.sa_flags | SA_ONSTACK),
            // A bare system call may have shown the program one of ours.
            handler if handler == SIG_IGN || self.is_ours(handler) => return None,
            _ if sees_fault => (for_crashes?, action.sa_flags),
            handler if jumper == Some(handler) => (relay::pass_on as Handler, action.sa_flags),
            _ => return None,
        };
        let sa_flags = flags & !SA_RESETHAND | SA_SIGINFO;
        Some(Action { sa_sigaction: ours as usize, sa_flags, ..action })
    }
}

/// The handler that ours stands in for, if any, for a signal that is now to be delivered.
pub fn programs_handler(signal: c_int) -> Option<Handler> {
    ACTIONS.with(|actions| {
        let (handler, flags) = actions.displaced[signal as usize];
        if handler == SIG_DFL {
            return None;
        }
        // The kernel would have done this too soon, for a signal that is put off.
        if flags & SA_RESETHAND != 0
            && let Some(action) = actions.exchange(signal, None, None)
            && action.sa_sigaction == handler
        {
            actions.exchange(signal, Some(Action { sa_sigaction: SIG_DFL, ..action }), None);
        }
        // SAFETY: the kernel too passes all three arguments to a handler that takes one.
        Some(unsafe { std::mem::transmute::<usize, Handler>(handler) })
    })
}
