//! loom models of the runtime's own code: `make test-loom`.

mod cache;
mod counts;
mod weak;

use crate::language::c_class;
use crate::memory::weak::thread_stacks;
use crate::memory::{instance, root, teardown};
use crate::object::{Class, Object};
use crate::sys::atomic::modelled;
use loom::cell::UnsafeCell;
use std::cell::Cell;
use std::ffi::CStr;
use std::ptr::NonNull;
use std::sync::atomic::AtomicUsize;
use std::sync::{Arc, Mutex};

/// Each run must use the same addresses, since they choose the locks.
static MEMORY: [[AtomicUsize; 2]; 4] = [const { [const { AtomicUsize::new(0) }; 2] }; 4];

// loom reorders an access only against the latest one to its word, so which orders it reaches
// depends on which thread starts.
thread_local!(static OTHER_STARTS: Cell<bool> = const { Cell::new(false) });

fn explore(body: impl Fn() + Send + Sync + 'static) {
    /// The side tables are shared between tests.
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let _turn = ONE_AT_A_TIME.lock();
    // A real second thread, which turns the single-thread paths off.
    let both_ways = std::thread::spawn(|| {
        // A thread's first weak store takes one more lock, and loom needs every run to be alike.
        thread_stacks::note_this_thread();
        let body = Arc::new(body);
        for other_starts in [false, true] {
            OTHER_STARTS.set(other_starts);
            let body = body.clone();
            modelled::explore(move || body());
        }
    });
    both_ways.join().expect("the model failed");
}

fn class(name: &CStr) -> Class {
    c_class::create(Some(name), 16, None).expect("each model names its classes")
}

/// Runs the two on threads of their own, and returns both results.
fn race<A: 'static, B>(a: impl FnOnce() -> A + 'static, b: impl FnOnce() -> B) -> (A, B) {
    let other = loom::thread::spawn(a);
    if OTHER_STARTS.get() {
        loom::thread::yield_now();
    }
    let ours = b();
    (other.join().expect("a model thread failed"), ours)
}

/// An object with one ivar, in which loom sees any access that the runtime fails to order.
#[derive(Clone)]
struct Probe {
    object: Object,
    is_alive: Arc<UnsafeCell<bool>>,
}

impl Probe {
    #[allow(clippy::arc_with_non_send_sync)]
    fn new(class: Class, place: usize) -> Self {
        // SAFETY: the memory is zero at the start of each run, and as large as the class.
        let object = unsafe { instance::construct(class, NonNull::from(&MEMORY[place]).cast()) };
        Self { object: object.expect("it has no constructor"), is_alive: Arc::new(true.into()) }
    }

    fn is_alive(&self) -> bool {
        // SAFETY: loom checks the access.
        self.is_alive.with(|is_alive| unsafe { *is_alive })
    }

    /// Uses the object and gives up a reference. True if that destroyed it.
    fn use_and_release(&self) -> bool {
        assert!(self.is_alive(), "an owner found its object dead");
        let was_last = root::release_was_last(self.object);
        if was_last {
            // SAFETY: loom checks the access, and that was the last release.
            unsafe {
                self.is_alive.with_mut(|is_alive| *is_alive = false);
                teardown::destruct(self.object);
            }
        }
        was_last
    }

    /// Leaves the side tables clean for the next run.
    fn discard(self) {
        // SAFETY: the model is over.
        unsafe { teardown::destruct(self.object) }
    }
}
