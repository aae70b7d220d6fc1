//! Counting an object that was found in a locked table, with a pin in place of the lock while any of
//! the program's code runs.

use super::count;
use super::pins::HasPins;
use crate::object::{Id, Object};
use crate::sys::lock::{Guard, Lock};

/// Trades `table`'s lock for a pin on `object`, and runs `ask`, which may unwind.
pub fn while_pinned<T: HasPins, R>(
    mut table: Guard<'_, T>,
    object: Object,
    ask: impl FnOnce() -> R,
) -> R {
    struct Pin<'a, T: HasPins>(&'a Lock<T>, Object);
    impl<T: HasPins> Drop for Pin<'_, T> {
        fn drop(&mut self) {
            let owed = self.0.lock().pins().unpin(self.1);
            (0..owed).for_each(|_| count::release(self.1.id()));
        }
    }
    table.pins().pin(object);
    let _pin = Pin(table.unlock(), object);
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
    let is_adopted = table.pins().adopt(value);
    drop(table);
    if !is_adopted {
        count::release(value);
    }
}
