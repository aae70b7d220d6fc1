//! Weak references.
//!
//! A weak variable holds its object's plain address, and is registered in the object's side
//! table. Teardown sets it to nil under that table's lock, so a thread that holds the lock and
//! still finds the object in the variable knows that its memory is valid.

mod content;
mod load;
pub mod misuse;
pub mod movable;
mod store;
pub(super) mod table;
pub mod thread_stacks;

pub use load::load_retained;
pub use store::{copy, destroy, forget, init, relocate, store, use_handles_for_every_slot};

use super::side_table::{self, SideTable};
use super::{overrides, pins, root};
use crate::object::Object;
use crate::sys::lock::Guard;

/// Sets every weak variable of `object` to nil, and waits for the loads that are under way.
#[inline(always)]
pub(super) fn clear(mut table: Guard<'_, SideTable>, object: Object) -> Guard<'_, SideTable> {
    table.weak.clear(object);
    if table.pins.is_empty() { table } else { wait_for_loads(table, object) }
}

#[cold]
#[inline(never)]
fn wait_for_loads(table: Guard<'_, SideTable>, object: Object) -> Guard<'_, SideTable> {
    let mut table = pins::wait_until_unpinned(table, object);
    // The object's answer to a load may have made a new weak reference.
    table.weak.clear(object);
    table
}

/// Clears the weak variables of an object ahead of its teardown. False, with nothing done, if the
/// runtime counts the object and it is still alive.
pub fn clear_early(object: Object) -> bool {
    let table = side_table::lock(object);
    let is_dying =
        root::is_deallocating_in(&table, object) || overrides::known_class(object).is_some();
    if is_dying {
        clear(table, object);
    }
    is_dying
}
