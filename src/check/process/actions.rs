//! Handlers of ours that stand in for the program's signal actions, where the program cannot see them.
//! One is for crashes, wherever the program's action is the default. The other is `relay`'s.
//!
//! There is no lock. A handler may come here from inside `malloc`, for which a `fork` that held the lock
//! would be waiting.

use super::signals::{self, Handler};
use super::{next, relay};
use crate::sys::kernel::{self, SignalMask};
use libc::{SA_ONSTACK, SA_RESETHAND, SA_SIGINFO, SIG_DFL, SIG_IGN, c_int, sighandler_t};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed, Ordering::SeqCst};

pub type Action = libc::sigaction;

const FAULTS: [c_int; 3] = [libc::SIGSEGV, libc::SIGBUS, libc::SIGILL];
/// The flags in which a stand-in may differ from the program's action.
const CHANGED_FLAGS: [c_int; 3] = [SA_RESETHAND, SA_ONSTACK, SA_SIGINFO];
/// The bit for the first.
const ONE_TURN: usize = 1;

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
        (self.0 & ONE_TURN != 0).then_some(Self(self.0 % (1 << CHANGED_FLAGS.len())))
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

pub fn watch(on_crash: Option<Handler>) {
    FOR_CRASHES.get_or_init(|| on_crash);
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
    {
        replace(signal, action, action);
    }
}

/// Sets `new`, unless another thread has set a handler since `seen` was read.
fn replace(signal: c_int, seen: Action, new: Action) {
    if let Some(replaced) = exchange(signal, Some(new))
        && replaced.sa_sigaction != seen.sa_sigaction
    {
        exchange(signal, Some(replaced));
    }
}

/// Each signal has only one, so it suits whichever action a racing thread leaves in [`DISPLACED`].
fn our_handler(signal: c_int) -> Option<Handler> {
    FOR_CRASHES.get().map(|_| for_crashes(signal).unwrap_or(relay::pass_on))
}

fn for_crashes(signal: c_int) -> Option<Handler> {
    FOR_CRASHES.get()?.filter(|_| signals::is_crash(signal))
}

fn stand_in_for(signal: c_int, action: Action) -> Option<Action> {
    let ours = our_handler(signal)? as usize;
    let flags = match action.sa_sigaction {
        SIG_DFL => for_crashes(signal).map(|_| SA_ONSTACK)?,
        // A bare system call may have shown the program ours.
        handler if handler == SIG_IGN || handler == ours => return None,
        handler => (is_always_seen(signal) || relay::may_jump(handler)).then_some(0)?,
    };
    // The handler for crashes outlasts the program's, so it ends that one's only turn itself.
    let ours_to_do = for_crashes(signal).map_or(0, |_| SA_RESETHAND);
    let sa_flags = action.sa_flags & !ours_to_do | flags | SA_SIGINFO;
    // A child of `vfork` has its own actions, but the table is its parent's.
    super::owns_its_memory().then_some(Action { sa_sigaction: ours, sa_flags, ..action })
}

/// `sigaction` as it would be without stand-ins. Absent, with `errno` set, if it fails.
pub fn exchange(signal: c_int, new: Option<Action>) -> Option<Action> {
    let Some(word) = DISPLACED.get(signal as usize) else { return in_the_kernel(signal, new) };
    let (before, old) = match new.and_then(|new| Some((new, stand_in_for(signal, new)?))) {
        // A signal between the two would get the new handler with the old mask.
        Some((new, ours)) => kernel::without_signals(|| {
            (Some(word.swap(Displaced::of(&new).0, SeqCst)), in_the_kernel(signal, Some(ours)))
        }),
        None => (None, in_the_kernel(signal, new)),
    };
    let mut old = old?;
    let displaced = Displaced(before.unwrap_or_else(|| word.load(SeqCst)));
    if our_handler(signal).is_some_and(|ours| ours as usize == old.sa_sigaction) {
        displaced.put_back(&mut old);
    } else if let Some(spent) = displaced.spent()
        && (old.sa_sigaction, !old.sa_flags & (SA_RESETHAND | SA_SIGINFO)) == (SIG_DFL, 0)
    {
        // The kernel has ended the stand-in's only turn, and kept its flags.
        spent.put_back(&mut old);
    }
    if new.is_some() && before.is_none() && displaced.spent().is_some() && super::owns_its_memory()
    {
        // Or the program's own default, with those flags, would be taken for that.
        _ = word.compare_exchange(displaced.0, displaced.0 & !ONE_TURN, SeqCst, SeqCst);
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
    let spend = |word| {
        let spent = for_crashes(signal).and(Displaced(word).spent())?;
        if !super::owns_its_memory() {
            signals::stop_catching(signal);
            return None;
        }
        Some(spent.0)
    };
    let (Ok(word) | Err(word)) = DISPLACED[signal as usize].fetch_update(SeqCst, SeqCst, spend);
    let handler = Some(Displaced(word).handler()).filter(|&handler| handler != SIG_DFL)?;
    // SAFETY: the kernel too passes all three arguments to a handler that takes one.
    Some(unsafe { std::mem::transmute::<usize, Handler>(handler) })
}

/// For a signal that is put off. If its handler has only one turn, the kernel has taken that for over.
pub fn give_turn_back(signal: c_int) {
    let displaced = Displaced(DISPLACED[signal as usize].load(SeqCst));
    if displaced.spent().is_some()
        && let Some(action) = exchange(signal, None)
        && action.sa_sigaction == SIG_DFL
    {
        replace(signal, action, Action { sa_sigaction: displaced.handler(), ..action });
    }
}
