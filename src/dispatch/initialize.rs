//! `+initialize`: once for each class, superclass first, before any other message.
//!
//! Send caches are filled only for initialised classes, so until then every message comes here.
//! The thread that runs the method passes, and others wait, unless waiting would close a circle of
//! threads. A class that finishes inside its superclass's `+initialize` is marked only when that
//! one is. A method that ends in an exception has finished.

use crate::class::selectors::known;
use crate::class::{hierarchy, lookup};
use crate::object::{Class, ClassFlags, Imp, Sel};
use crate::sys::fork::Forkable;
use crate::sys::lock::Lock;
use crate::sys::lock_rules::before_user_code;
use crate::sys::report::{breakpoint_body, halt, report};
use crate::sys::table::{Map, new_map, shrink_if_sparse};
use crate::sys::thread::ThreadId;
use crate::sys::{kernel, sanitizer};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

pub static INITIALIZING: Lock<Initializing> =
    Lock::new(Initializing { runs: new_map(), waiting: Vec::new() });

/// Counts finished runs, for waiters to sleep on. Relaxed: [`INITIALIZING`] orders the rest.
static FINISHED: AtomicU32 = AtomicU32::new(0);

pub struct Initializing {
    runs: Map<Class, Run>,
    waiting: Vec<(ThreadId, Class)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Run {
    On(ThreadId),
    /// It has returned, but its superclass's has not.
    Returned,
    /// Its thread was left behind by a fork.
    Orphaned,
}

impl Forkable for Initializing {
    fn forget_other_threads(&mut self) {
        self.waiting.clear();
        for run in self.runs.values_mut() {
            if matches!(*run, Run::On(thread) if thread != ThreadId::current()) {
                *run = Run::Orphaned;
            }
        }
    }
}

/// Returns when `class`, or the class of this metaclass, may be sent messages by this thread.
#[inline(always)]
pub fn ensure(class: Class) {
    before_user_code();
    if !class.has(ClassFlags::INITIALIZED) {
        initialize_ancestry(class, IfBusy::Wait);
    }
}

/// Like `ensure`, but stops at a class whose `+initialize` is running on another thread, or was
/// at a fork. The rest are then only sealed, so that their flags tell of their overrides.
pub fn run_unless_busy(class: Class) {
    before_user_code();
    initialize_ancestry(class, IfBusy::GiveUp);
}

#[derive(Clone, Copy, PartialEq)]
enum IfBusy {
    Wait,
    GiveUp,
}

enum Claim {
    /// This thread is to run the method.
    Granted,
    /// It may use the class without doing so.
    Needless,
    GivenUp,
}

/// Whether the class's `+initialize` is running or has run.
pub fn has_begun(class: Class) -> bool {
    let Some(class) = hierarchy::instance_class(class) else { return false };
    let initializing = INITIALIZING.lock();
    class.has(ClassFlags::INITIALIZED) || initializing.runs.contains_key(&class)
}

/// Call before a class is freed, since it may still be waiting for its superclass to finish.
pub fn forget(class: Class) {
    INITIALIZING.lock().runs.remove(&class);
}

/// Shows ThreadSanitizer that this thread comes after the `+initialize` methods of `class`.
pub(super) fn tell_sanitizer(class: Class) {
    class.ancestry().for_each(|ancestor| sanitizer::acquire(ancestor.address()));
}

#[cold]
#[inline(never)]
fn initialize_ancestry(class: Class, if_busy: IfBusy) {
    let Some(class) = hierarchy::instance_class(class) else { return };
    let is_due = |class: &Class| !class.has(ClassFlags::INITIALIZED);
    let due: smallvec::SmallVec<[Class; 8]> = class.ancestry().filter(is_due).collect();
    let mut due = due.into_iter().rev();
    if !due.all(|class| initialize_one(class, if_busy)) {
        due.filter(|class| !class.has(ClassFlags::HIDDEN)).for_each(hierarchy::seal);
    }
}

/// False if it gave up.
fn initialize_one(class: Class, if_busy: IfBusy) -> bool {
    // It has no method to run, and must stay out of `runs`, since its owner may die at any time.
    if class.has(ClassFlags::HIDDEN) {
        if may_be_marked(class) {
            mark_initialized(class);
        }
        return true;
    }
    hierarchy::seal(class);
    let method_of = |class: Class| lookup::find(class.metaclass(), known::INITIALIZE);
    let method = method_of(class);
    // A root's `+initialize` runs for nearly every class, and is there only for the root itself.
    let is_inherited_from_root = class.ancestry().skip(1).last().and_then(method_of) == method;
    match claim(class, method.is_none() || is_inherited_from_root, if_busy) {
        Claim::Granted => {}
        Claim::Needless => return true,
        Claim::GivenUp => return false,
    }
    struct Finish(Class);
    impl Drop for Finish {
        fn drop(&mut self) {
            sanitizer::release(self.0.metaclass().address());
            INITIALIZING.lock().finish(self.0);
        }
    }
    let _finish = Finish(class);
    if let Some(method) = method {
        type Initialize = unsafe extern "C-unwind" fn(Class, Sel);
        // SAFETY: `+initialize` takes no arguments.
        unsafe { std::mem::transmute::<Imp, Initialize>(method.imp())(class, method.selector()) };
    }
    true
}

fn claim(class: Class, is_harmless_to_cut_short: bool, if_busy: IfBusy) -> Claim {
    let me = ThreadId::current();
    loop {
        let mut initializing = INITIALIZING.lock();
        initializing.waiting.retain(|&(thread, _)| thread != me);
        if class.has(ClassFlags::INITIALIZED) {
            return Claim::Needless;
        }
        match initializing.runs.get(&class).copied() {
            None => {
                initializing.runs.insert(class, Run::On(me));
                return Claim::Granted;
            }
            Some(Run::Returned) => return Claim::Needless,
            Some(Run::Orphaned) if is_harmless_to_cut_short => {
                initializing.finish(class);
                return Claim::Needless;
            }
            Some(Run::Orphaned) if if_busy == IfBusy::GiveUp => return Claim::GivenUp,
            Some(Run::Orphaned) => {
                drop(initializing);
                stop_after_fork(class);
            }
            Some(Run::On(thread)) if thread != me && if_busy == IfBusy::GiveUp => {
                return Claim::GivenUp;
            }
            Some(Run::On(thread)) if initializing.leads_to(thread, me) => return Claim::Needless,
            Some(Run::On(_)) => {
                initializing.waiting.push((me, class));
                let seen = FINISHED.load(Relaxed);
                drop(initializing);
                kernel::wait(&FINISHED, seen);
            }
        }
    }
}

impl Initializing {
    /// Whether `thread` is `target`, or waits for it through any chain of threads.
    fn leads_to(&self, thread: ThreadId, target: ThreadId) -> bool {
        let awaited_by = |thread: &ThreadId| {
            let (_, class) = self.waiting.iter().find(|(waiter, _)| waiter == thread)?;
            if let Some(&Run::On(next)) = self.runs.get(class) { Some(next) } else { None }
        };
        std::iter::successors(Some(thread), awaited_by).any(|thread| thread == target)
    }

    fn finish(&mut self, class: Class) {
        self.runs.insert(class, Run::Returned);
        let mut progresses = may_be_marked(class);
        while std::mem::take(&mut progresses) {
            self.runs.retain(|&class, run| {
                let is_done = *run == Run::Returned && may_be_marked(class);
                if is_done {
                    mark_initialized(class);
                    progresses = true;
                }
                !is_done
            });
        }
        shrink_if_sparse(&mut self.runs);
        FINISHED.fetch_add(1, Relaxed);
        if !self.waiting.is_empty() {
            kernel::wake_all(&FINISHED);
        }
    }
}

fn may_be_marked(class: Class) -> bool {
    class.superclass().is_none_or(|superclass| superclass.has(ClassFlags::INITIALIZED))
}

fn mark_initialized(class: Class) {
    let metaclass = (!class.has(ClassFlags::HIDDEN)).then(|| class.metaclass());
    for class in metaclass.into_iter().chain([class]) {
        class.remove_flags(ClassFlags::AWAITS_INITIALIZE);
        class.add_flags(ClassFlags::INITIALIZED);
    }
}

fn stop_after_fork(class: Class) -> ! {
    report!(
        "this child cannot use {class}: the fork left behind the thread that was half way through \
         +[{class} initialize]. Send the class a message before forking. A breakpoint on \
         objc_initializeAfterForkError shows the use"
    );
    objc_initializeAfterForkError(class);
    halt()
}

/// For a debugger to break on.
#[unsafe(no_mangle)]
#[inline(never)]
extern "C" fn objc_initializeAfterForkError(class: Class) {
    breakpoint_body!("objc_initializeAfterForkError", class)
}
