//! Keeps an object's memory valid while its own code runs, so that no lock is held meanwhile.
//!
//! A thread that finds an object in a table, and must ask it to retain itself, pins it in that
//! table and unlocks. Whoever takes the object out of the table then finds the pin.

use crate::object::{Id, Object};
use crate::sys::fork::Forkable;
use crate::sys::inline_map::{InlineMap, Key};
use crate::sys::lock::Guard;
use crate::sys::sleepers::Sleepers;
use crate::sys::stripes::{STRIPE_COUNT, Stripe};
use crate::sys::thread::ThreadId;
use smallvec::{SmallVec, smallvec};

/// The pins on one object.
struct Pinned {
    /// One entry for each pin. Never empty.
    threads: SmallVec<[ThreadId; 2]>,
    /// Releases that were left for the thread of the last pin to make.
    owed: usize,
    /// Not a `bool`, whose spare values would mark a vacant entry: empty `Pins` must be all zeroes.
    waits: usize,
}

pub struct Pins(InlineMap<Pinned, 1>);

pub trait HasPins {
    fn pins(&mut self) -> &mut Pins;
}

fn sleepers(object: Object) -> &'static Sleepers {
    static AWAITING_PINS: [Sleepers; STRIPE_COUNT] = [const { Sleepers::new() }; _];
    &AWAITING_PINS[Stripe::of(object.address()).index()]
}

impl Pins {
    pub const fn new() -> Self {
        Self(InlineMap::new())
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Leaves a release of `value` to the threads that have it pinned. False if there is none.
    #[inline(always)]
    pub fn adopt(&mut self, value: Id) -> bool {
        let pinned = Key::new(value.bits()).and_then(|key| self.0.get_mut(key));
        pinned.map(|pinned| pinned.owed += 1).is_some()
    }

    pub(super) fn pin(&mut self, object: Object) {
        let thread = ThreadId::current();
        if let Some(pinned) = self.0.get_mut(object.key()) {
            return pinned.threads.push(thread);
        }
        self.0.add(object.key(), Pinned { threads: smallvec![thread], owed: 0, waits: 0 });
    }

    /// Drops a pin of this thread's, and returns how many releases it must now make.
    pub(super) fn unpin(&mut self, object: Object) -> usize {
        let pinned = self.0.get_mut(object.key()).expect("only its thread drops a pin");
        let own = pinned.threads.iter().rposition(|&thread| thread == ThreadId::current());
        pinned.threads.swap_remove(own.expect("only its thread drops a pin"));
        if pinned.waits > 0 {
            sleepers(object).wake_all();
        }
        if !pinned.threads.is_empty() {
            return 0;
        }
        self.0.remove(object.key()).map_or(0, |pinned| pinned.owed)
    }

    /// Whether another thread has the object pinned. If so, it will wake the object's sleepers.
    fn must_wait_for(&mut self, object: Object) -> bool {
        self.0.get_mut(object.key()).is_some_and(|pinned| {
            pinned.waits += 1;
            pinned.threads.iter().any(|&thread| thread != ThreadId::current())
        })
    }
}

impl HasPins for Pins {
    fn pins(&mut self) -> &mut Pins {
        self
    }
}

impl Forkable for Pins {
    fn forget_other_threads(&mut self) {
        std::mem::take(&mut self.0).consume(|key, mut pinned| {
            pinned.threads.retain(|thread| *thread == ThreadId::current());
            if !pinned.threads.is_empty() {
                self.0.add(key, pinned);
            }
        });
    }
}

/// Unlocks `table` until no other thread has `object` pinned in it.
pub fn wait_until_unpinned<T: HasPins>(mut table: Guard<'_, T>, object: Object) -> Guard<'_, T> {
    if !table.pins().must_wait_for(object) {
        return table;
    }
    let lock = table.unlock();
    sleepers(object).wait_for(|| {
        let mut table = lock.lock();
        (!table.pins().must_wait_for(object)).then_some(table)
    })
}
