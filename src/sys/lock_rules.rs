//! What a debug build asserts of every lock: that the fork handlers list it, that locks nest only
//! in the order of that list, and that no user code runs under one.
//!
//! A lock learns its place when the fork handlers first hold it, which start-up rehearses.

#[cfg(debug_assertions)]
pub use checked::*;
#[cfg(not(debug_assertions))]
pub use unchecked::*;

#[cfg(debug_assertions)]
mod checked {
    use std::cell::Cell;
    use std::panic::Location;
    use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
    use std::sync::atomic::{AtomicBool, AtomicUsize};

    /// A lock's place in the order, from 1. Relaxed: `ARE_ALL_RANKED` publishes it.
    pub struct Rank(AtomicUsize);

    #[derive(Clone, Copy)]
    struct Held {
        lock: *const Rank,
        rank: usize,
        taken_at: &'static Location<'static>,
    }

    thread_local! {
        static HELD: [Cell<Option<Held>>; 8] = const { [const { Cell::new(None) }; _] };
        static HELD_FOR_FORK: Cell<usize> = const { Cell::new(0) };
    }

    static ARE_ALL_RANKED: AtomicBool = AtomicBool::new(false);

    impl Rank {
        pub const fn new() -> Self {
            Self(AtomicUsize::new(0))
        }

        #[track_caller]
        pub fn enter(&self) {
            // A model's threads all run on one real thread.
            if cfg!(feature = "loom") {
                return;
            }
            // Acquire: pairs with `learn_order`.
            let are_all_ranked = ARE_ALL_RANKED.load(Acquire);
            let rank = self.0.load(Relaxed);
            assert!(rank != 0 || !are_all_ranked, "this lock is in no LOCK_ORDER");
            let entry = Some(Held { lock: self, rank, taken_at: Location::caller() });
            for held in held_locks() {
                let at = held.taken_at;
                assert!(!std::ptr::eq(held.lock, self), "this lock is already held, from {at}");
                assert!(
                    rank == 0 || held.rank < rank,
                    "this lock comes before the one taken at {at} in LOCK_ORDER"
                );
            }
            HELD.with(|held| {
                held.iter().find(|place| place.get().is_none()).expect("too many locks").set(entry);
            });
        }

        pub fn leave(&self) {
            let is_this = |held: Held| std::ptr::eq(held.lock, self);
            HELD.with(|held| held.iter().find(|it| it.get().is_some_and(is_this)).map(Cell::take));
        }

        pub fn hold_for_fork(&self) {
            HELD_FOR_FORK.set(HELD_FOR_FORK.get() + 1);
            self.0.store(HELD_FOR_FORK.get(), Relaxed);
        }

        pub fn resume_after_fork(&self) {
            HELD_FOR_FORK.set(HELD_FOR_FORK.get() - 1);
        }
    }

    fn held_locks() -> impl Iterator<Item = Held> {
        HELD.with(|held| held.each_ref().map(Cell::get)).into_iter().flatten()
    }

    /// Runs `rehearse_fork`. After that, a lock with no rank is one that the handlers left out.
    pub fn learn_order(rehearse_fork: impl FnOnce()) {
        rehearse_fork();
        // Unit tests make locks of their own. Release: pairs with `enter`.
        ARE_ALL_RANKED.store(!cfg!(test), Release);
    }

    /// Call just before running code of the program's.
    #[track_caller]
    pub fn before_user_code() {
        if let Some(held) = held_locks().next() {
            panic!("user code would run under the lock taken at {}", held.taken_at);
        }
    }
}

#[cfg(not(debug_assertions))]
mod unchecked {
    pub struct Rank;

    impl Rank {
        pub const fn new() -> Self {
            Self
        }
        pub fn enter(&self) {}
        pub fn leave(&self) {}
        pub fn hold_for_fork(&self) {}
        pub fn resume_after_fork(&self) {}
    }

    pub fn learn_order(_: impl FnOnce()) {}
    pub fn before_user_code() {}
}
