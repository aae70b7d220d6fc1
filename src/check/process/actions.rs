//! Handlers of ours that stand in for the program's signal actions, where the program cannot see them.
//! One is for crashes, wherever the program's action is the default. The other is `relay`'s.
//!
//! There is no lock. A handler may come here from inside `malloc`, for which a `fork` that held the lock
//! would be waiting.

use super::signals::{Handler, is_crash};
use super::{next, relay};
use crate::sys::kernel::SignalMask;
use libc::{SA_ONSTACK, SA_RESETHAND, SA_SIGINFO, SIG_DFL, SIG_IGN, c_int, sighandler_t};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed, Ordering::SeqCst};

pub type Action = libc::sigaction;

const FAULTS: [c_int; 3] = [libc::SIGSEGV, libc::SIGBUS, libc::SIGILL];
/// The flags in which a stand-in may differ from the program's action.
const CHANGED_FLAGS: [c_int; 3] = [SA_RESETHAND, SA_ONSTACK, SA_SIGINFO];

/// What a stand-in has taken the place of: the handler, above a bit for each of [`CHANGED_FLAGS`].
#[derive(Clone, Copy)]
struct Displaced(usize);

impl Displaced {
    fn of(action: &Action) -> Self {
        let add = |word: usize, &flag: &c_int| word << 1 | usize::from(action.sa_flags & flag != 0);
        Self(CHANGED_FLAGS.iter().rfold(action.sa_sigaction, add))
    }

    fn handler(self) -> sighandler_t {
        self.0 >> CHANGED_FLAGS.len()
    }

    /// The same after its one turn, if it has only one.
    fn spent(self) -> Option<Self> {
        (self.0 & 1 != 0).then_some(Self(self.0 % (1 << CHANGED_FLAGS.len())))
    }

    fn put_back(self, action: &mut Action) {
        action.sa_sigaction = self.handler();
        for (bit, flag) in CHANGED_FLAGS.into_iter().enumerate() {
            action.sa_flags =
                action.sa_flags & !flag | if self.0 >> bit & 1 != 0 { flag } else { 0 };
        }
    }
}

/// A word stays when its stand-in goes, since a signal may still be on its way. SeqCst: the load in
/// `programs_handler` pairs with the swap in `exchange`, so a handler sees what was done before it was set.
static DISPLACED: [AtomicUsize; SignalMask::BITS as usize + 1] = [const { AtomicUsize::new(0) }; _];
/// Set when the checks start.
static FOR_CRASHES: OnceLock<Option<Handler>> = OnceLock::new();
/// Relaxed: it guards no other data.
static SEES_EVERY_FAULT: AtomicBool = AtomicBool::new(false);

pub fn watch(for_crashes: Option<Handler>) {
    FOR_CRASHES.get_or_init(|| for_crashes);
    (1..relay::FIRST_REAL_TIME).chain(libc::SIGRTMIN()..=libc::SIGRTMAX()).for_each(stand_in);
}

/// From now on the handler for crashes also sees the faults that the program handles, and passes them on.
pub fn see_every_fault() {
    if !SEES_EVERY_FAULT.load(Relaxed) {
        SEES_EVERY_FAULT.store(true, Relaxed);
        FAULTS.into_iter().for_each(stand_in);
    }
}

pub fn is_always_seen(signal: c_int) -> bool {
    SEES_EVERY_FAULT.load(Relaxed) && FAULTS.contains(&signal)
}

/// For the action that `signal` has now, if that needs a stand-in.
fn stand_in(signal: c_int) {
    if let Some(action) = exchange(signal, None)
        && stand_in_for(signal, action).is_some()
        && let Some(replaced) = exchange(signal, Some(action))
        && replaced.sa_sigaction != action.sa_sigaction
    {
        // Another thread has just set that one.
        exchange(signal, Some(replaced));
    }
}

/// Each signal has only one, so it suits whichever action a racing thread leaves in [`DISPLACED`].
fn our_handler(signal: c_int) -> Option<Handler> {
    Some(FOR_CRASHES.get()?.filter(|_| is_crash(signal)).unwrap_or(relay::pass_on))
}

fn stand_in_for(signal: c_int, action: Action) -> Option<Action> {
    let ours = our_handler(signal)? as usize;
    let flags = match action.sa_sigaction {
        SIG_DFL => FOR_CRASHES.get()?.filter(|_| is_crash(signal)).map(|_| SA_ONSTACK)?,
        // A bare system call may have shown the program ours.
        handler if handler == SIG_IGN || handler == ours => return None,
        handler => (is_always_seen(signal) || relay::may_jump(handler)).then_some(0)?,
    };
    // The kernel would reset the action too soon, for a signal that is put off.
    let sa_flags = action.sa_flags & !SA_RESETHAND | flags | SA_SIGINFO;
    // A child of `vfork` has its own actions, but the table is its parent's.
    super::owns_its_memory().then_some(Action { sa_sigaction: ours, sa_flags, ..action })
}

/// `sigaction` as it would be without stand-ins. Absent, with `errno` set, if it fails.
pub fn exchange(signal: c_int, new: Option<Action>) -> Option<Action> {
    let Some(word) = DISPLACED.get(signal as usize) else { return in_the_kernel(signal, new) };
    let ours = new.and_then(|new| stand_in_for(signal, new));
    let before = ours.and(new).map(|new| word.swap(Displaced::of(&new).0, SeqCst));
    let mut old = in_the_kernel(signal, ours.or(new))?;
    if our_handler(signal).is_some_and(|ours| ours as usize == old.sa_sigaction) {
        Displaced(before.unwrap_or_else(|| word.load(SeqCst))).put_back(&mut old);
    }
    Some(old)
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

/// The handler that ours stands in for, for a signal that is now to be delivered. Absent if the action
/// is the default.
pub fn programs_handler(signal: c_int) -> Option<Handler> {
    let spend = |word| Some(Displaced(word).spent().filter(|_| super::owns_its_memory())?.0);
    let (Ok(word) | Err(word)) = DISPLACED[signal as usize].fetch_update(SeqCst, SeqCst, spend);
    if Displaced(word).spent().is_some() {
        reset(signal, Displaced(word).handler());
    }
    let handler = Some(Displaced(word).handler()).filter(|&handler| handler != SIG_DFL)?;
    // SAFETY: the kernel too passes all three arguments to a handler that takes one.
    Some(unsafe { std::mem::transmute::<usize, Handler>(handler) })
}

/// Ends the one turn of `handler`. Not inlined, since a signal stack may be small.
#[inline(never)]
fn reset(signal: c_int, handler: sighandler_t) {
    if let Some(action) = exchange(signal, None)
        && [SIG_DFL, handler].contains(&action.sa_sigaction)
    {
        exchange(signal, Some(Action { sa_sigaction: SIG_DFL, ..action }));
    }
}
