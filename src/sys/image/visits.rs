//! Keeping `fork` and the runtime's walks over the loaded images apart. glibc holds a lock during a
//! walk and does not free it in a child, whose own first walk would then never begin.
//!
//! It is not a `Lock`, since walks nest, and the program may call the runtime from a walk of its own.

use crate::sys::arch::thread_pointer;
use crate::sys::fork::ForkLock;
use crate::sys::kernel;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::time::Duration;

const NAP: Duration = Duration::from_micros(100);
/// A walk may itself be waiting for the thread that forks, so that gives up after a second or two.
const MOST_NAPS: usize = 10_000;

/// Twice the number of walks, or else the pointer of the thread that is forking, plus one.
pub struct Visits(AtomicUsize);

pub static VISITS: Visits = Visits(AtomicUsize::new(0));

const ONE_WALK: usize = 2;

fn own_fork() -> usize {
    thread_pointer() | 1
}

impl Visits {
    /// Runs `walk`, which takes glibc's lock and must not unwind, while no other thread forks.
    pub fn during<T>(&self, walk: impl FnOnce() -> T) -> T {
        let enter = |state| (state & 1 == 0).then_some(state + ONE_WALK);
        // Acquire: pairs with `after_fork`.
        while let Err(fork) = self.0.fetch_update(Acquire, Relaxed, enter) {
            if fork == own_fork() {
                return walk();
            }
            kernel::sleep(NAP);
        }
        let result = walk();
        // Release: pairs with `before_fork`, so that the child finds glibc's lock free.
        self.0.fetch_sub(ONE_WALK, Release);
        result
    }
}

impl ForkLock for Visits {
    fn before_fork(&self) {
        for _ in 0..MOST_NAPS {
            // Acquire: pairs with the end of `during`.
            if self.0.compare_exchange(0, own_fork(), Acquire, Relaxed).is_ok() {
                return;
            }
            kernel::sleep(NAP);
        }
    }

    unsafe fn after_fork(&self, _in_child: bool) {
        // Release: pairs with the start of `during`.
        _ = self.0.compare_exchange(own_fork(), 0, Release, Relaxed);
    }
}
