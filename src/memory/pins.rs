//! Keeps an object's memory valid while its own code runs, so that no lock is held meanwhile.
//!
//! A thread that finds an object in a table, and must ask it to retain itself, pins it in that
//! table and unlocks. Whoever takes the object out of the table then finds the pin.

use super::count;
use crate::object::{Id, Object};
use crate::sys::fork::Forkable;
use crate::sys::lock::{Guard, Lock};
use crate::sys::thread::ThreadId;

struct Pin {
    object: Object,
    thread: ThreadId,
    /// Releases that were left for this pin's thread to make.
    owed: usize,
}

pub struct Pins(Vec<Pin>);

pub trait HasPins {
    fn pins(&mut self) -> &mut Pins;
}

impl Pins {
    pub const fn new() -> Self {
        Self(Vec::new())
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn is_held_by_another_thread(&self, object: Object) -> bool {
        self.0.iter().any(|pin| pin.object == object && pin.thread != ThreadId::current())
    }

    /// Leaves `releases` of `value` to a thread that has it pinned. False if there is none.
    #[inline(always)]
    pub fn adopt(&mut self, value: Id, releases: usize) -> bool {
        let pin = self.0.iter_mut().find(|pin| pin.object.id() == value);
        pin.map(|pin| pin.owed += releases).is_some()
    }

    /// Drops this thread's newest pin, and returns how many releases it must now make.
    fn unpin(&mut self, object: Object) -> usize {
        let newest = self.0.iter().rposition(|pin| pin.thread == ThreadId::current());
        let owed = newest.map_or(0, |index| self.0.remove(index).owed);
        if self.adopt(object.id(), owed) { 0 } else { owed }
    }
}

impl HasPins for Pins {
    fn pins(&mut self) -> &mut Pins {
        self
    }
}

impl Forkable for Pins {
    fn forget_other_threads(&mut self) {
        self.0.retain(|pin| pin.thread == ThreadId::current());
    }
}

/// Trades `table`'s lock for a pin on `object`, and runs `ask`, which may unwind.
pub fn while_pinned<T: HasPins, R>(
    mut table: Guard<'_, T>,
    object: Object,
    ask: impl FnOnce() -> R,
) -> R {
    struct Pinned<'a, T: HasPins>(&'a Lock<T>, Object);
    impl<T: HasPins> Drop for Pinned<'_, T> {
        fn drop(&mut self) {
            let owed = self.0.lock().pins().unpin(self.1);
            (0..owed).for_each(|_| count::release(self.1.id()));
        }
    }
    table.pins().0.push(Pin { object, thread: ThreadId::current(), owed: 0 });
    let _pinned = Pinned(table.unlock(), object);
    ask()
}

/// Retains a value that `table`'s lock keeps alive.
#[inline(always)]
pub fn retain_and_unlock<T: HasPins>(table: Guard<'_, T>, value: Id) {
    #[cold]
    #[inline(never)]
    fn retain_pinned<T: HasPins>(table: Guard<'_, T>, object: Object) {
        while_pinned(table, object, || count::retain(object.id()));
    }
    if let Some(object) = value.object()
        && !count::retain_without_user_code(object)
    {
        retain_pinned(table, object);
    }
}

/// Releases a value that was just taken out from under `table`'s lock.
#[inline(always)]
pub fn unlock_and_release<T: HasPins>(mut table: Guard<'_, T>, value: Id) {
    let is_adopted = table.pins().adopt(value, 1);
    drop(table);
    if !is_adopted {
        count::release(value);
    }
}
