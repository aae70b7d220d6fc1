//! Which stores to pause in, so that a racing thread has time to arrive.
//!
//! A variable that has just changed threads is the best suspect. One that a single thread keeps
//! storing to gets ever rarer and longer pauses, or that thread could finish all its work before the
//! other is first scheduled. A budget for the whole process bounds the cost.

use crate::sys::thread::ThreadId;
use once_cell::race::OnceBox;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

const SHORTEST: Duration = Duration::from_micros(100);
/// On a busy machine, a thread that is ready may wait several time slices for a processor.
const LONGEST: Duration = Duration::from_millis(25);
/// Each pause uses up this many times its length of the process's running time...
const PRICE: u32 = 8;
/// ...of which it may borrow this much in advance. Half is kept for variables that change threads.
const CREDIT: Duration = Duration::from_millis(1600);

const REMEMBERED: usize = 16;

#[derive(Clone, Copy)]
struct Recent {
    slot: usize,
    thread: ThreadId,
    stores: u32,
    handovers: u32,
}

/// The variables of one stripe that were stored to lately.
pub struct Traffic(Option<Box<[Option<Recent>; REMEMBERED]>>);

impl Traffic {
    pub const fn new() -> Self {
        Self(None)
    }

    pub fn pause_for(&mut self, slot: usize, thread: ThreadId) -> Option<Duration> {
        let entry = &mut self.0.get_or_insert_default()[(slot >> 3 ^ slot >> 7) % REMEMBERED];
        let Some(recent) = entry.as_mut().filter(|recent| recent.slot == slot) else {
            *entry = Some(Recent { slot, thread, stores: 1, handovers: 0 });
            return spend(SHORTEST, CREDIT / 32);
        };
        recent.stores = recent.stores.wrapping_add(1);
        if std::mem::replace(&mut recent.thread, thread) != thread {
            recent.handovers = recent.handovers.wrapping_add(1);
            if recent.handovers <= 8 || recent.handovers.is_multiple_of(16) {
                return spend(SHORTEST, CREDIT);
            }
        }
        let length = (SHORTEST + Duration::from_micros(24) * recent.stores).min(LONGEST);
        let credit = if recent.stores < 64 { CREDIT / 4 } else { CREDIT / 2 };
        recent.stores.is_power_of_two().then(|| spend(length, credit)).flatten()
    }
}

/// Grants `pause` unless the budget is overdrawn by more than `credit`.
fn spend(pause: Duration, credit: Duration) -> Option<Duration> {
    static START: OnceBox<Instant> = OnceBox::new();
    /// In nanoseconds from `START`. Relaxed: it guards no other data.
    static PAID_UNTIL: AtomicU64 = AtomicU64::new(0);
    let nanoseconds = |duration: Duration| duration.as_nanos() as u64;
    let now = nanoseconds(START.get_or_init(|| Box::new(Instant::now())).elapsed());
    let pay = |paid: u64| {
        (paid <= now + nanoseconds(credit)).then(|| paid.max(now) + nanoseconds(pause * PRICE))
    };
    PAID_UNTIL.fetch_update(Relaxed, Relaxed, pay).ok().map(|_| pause)
}
