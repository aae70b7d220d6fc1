//! Atomics with their usual layout whose accesses go to loom.
//!
//! loom's own atomics cannot be the first word of an object or sit in a `static`. So each word
//! here has a *shadow*, found by its address. Outside a model the word itself is used.

use loom::sync::atomic::AtomicUsize as Shadow;
use std::cell::RefCell;
use std::collections::HashMap;
use std::marker::PhantomData;
use std::rc::Rc;
use std::sync::atomic::Ordering::{self, Acquire, Relaxed, Release};

/// loom counts making an atomic as a write, so all are made before any thread is.
const SHADOWS_PER_RUN: usize = 96;

#[derive(Default)]
struct Shadows {
    spare: Vec<Rc<Shadow>>,
    by_address: HashMap<usize, Rc<Shadow>>,
}

// All of a model's threads run on one real thread.
thread_local!(static SHADOWS: RefCell<Option<Shadows>> = const { RefCell::new(None) });

/// Runs `body` in every order that the memory model allows. Words that it writes must be zero at
/// the start, and are zero again for the next run.
pub fn explore(body: impl Fn() + Send + Sync + 'static) {
    loom::model(move || {
        let spare = (0..SHADOWS_PER_RUN).map(|_| Rc::new(Shadow::new(0))).collect();
        SHADOWS.set(Some(Shadows { spare, ..Default::default() }));
        body();
        SHADOWS.set(None);
    });
}

#[derive(Default)]
#[repr(transparent)]
pub struct AtomicUsize(std::sync::atomic::AtomicUsize);

/// For the paths of a lone thread, which no model takes.
impl std::ops::Deref for AtomicUsize {
    type Target = std::sync::atomic::AtomicUsize;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl AtomicUsize {
    /// A word that is not zero was written before the model began, and is only read in it.
    fn shadow(&self) -> Option<Rc<Shadow>> {
        let find = |shadows: &RefCell<Option<Shadows>>| {
            let mut shadows = shadows.borrow_mut();
            let Shadows { spare, by_address } =
                shadows.as_mut().filter(|_| self.0.load(Relaxed) == 0)?;
            let fresh = || spare.pop().expect("raise SHADOWS_PER_RUN");
            Some(by_address.entry(self.0.as_ptr().addr()).or_insert_with(fresh).clone())
        };
        // A thread's exit hooks take locks after Rust has dropped its variables.
        SHADOWS.try_with(find).ok().flatten()
    }

    pub fn load(&self, order: Ordering) -> usize {
        self.shadow().map_or_else(|| self.0.load(order), |shadow| shadow.load(order))
    }

    pub fn store(&self, value: usize, order: Ordering) {
        self.shadow()
            .map_or_else(|| self.0.store(value, order), |shadow| shadow.store(value, order))
    }

    pub fn swap(&self, value: usize, order: Ordering) -> usize {
        self.shadow().map_or_else(|| self.0.swap(value, order), |shadow| shadow.swap(value, order))
    }

    pub fn compare_exchange(
        &self,
        old: usize,
        new: usize,
        success: Ordering,
        failure: Ordering,
    ) -> Result<usize, usize> {
        match self.shadow() {
            Some(shadow) => shadow.compare_exchange(old, new, success, failure),
            None => self.0.compare_exchange(old, new, success, failure),
        }
    }
}

#[repr(transparent)]
pub struct AtomicPtr<T>(AtomicUsize, PhantomData<fn() -> T>);

impl<T> Default for AtomicPtr<T> {
    fn default() -> Self {
        Self(AtomicUsize::default(), PhantomData)
    }
}

impl<T> AtomicPtr<T> {
    pub fn load(&self, order: Ordering) -> *mut T {
        std::ptr::with_exposed_provenance_mut(self.0.load(order))
    }

    pub fn store(&self, pointer: *mut T, order: Ordering) {
        self.0.store(pointer.expose_provenance(), order);
    }
}

/// The word of `lock_word.rs`, with the same orderings.
pub struct LockWord(AtomicUsize);

impl LockWord {
    pub const fn new() -> Self {
        Self(AtomicUsize(std::sync::atomic::AtomicUsize::new(0)))
    }

    pub fn try_take(&self) -> bool {
        // Acquire: pairs with `give_up`.
        self.0.compare_exchange(0, 1, Acquire, Relaxed).is_ok()
    }

    pub fn take_alone(&self) {
        self.0.store(1, Relaxed);
    }

    /// Only a waiter asks, so this is where the holder gets its turn.
    pub fn is_taken(&self) -> bool {
        if self.0.shadow().is_some() {
            loom::thread::yield_now();
        }
        self.0.load(Relaxed) != 0
    }

    pub fn give_up(&self) {
        // Release: pairs with `try_take`. An exchange, since loom may order a plain store before
        // another thread's failed attempt and then show that thread a stale lock for ever.
        let _ = self.0.compare_exchange(1, 0, Release, Relaxed);
    }
}
