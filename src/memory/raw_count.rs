//! The count of an object with a raw isa. Its side table holds the count less 1, and whether it is
//! deallocating, so a new object needs no entry.

use super::side_table::SideTable;
use crate::object::Object;

/// False if the object is deallocating. The count moves even then, and a release takes that back.
pub(super) fn increment(table: &mut SideTable, object: Object) -> bool {
    let count = table.raw_counts.get(object);
    table.raw_counts.set(object, count.plus(1));
    !count.is_deallocating()
}

/// Like `increment`, for a caller that makes no release after a refusal.
pub(super) fn increment_if_living(table: &mut SideTable, object: Object) -> bool {
    !is_deallocating(table, object) && increment(table, object)
}

/// True if that was the last reference.
pub(super) fn decrement(table: &mut SideTable, object: Object) -> bool {
    let count = table.raw_counts.get(object);
    let (rest, taken) = count.minus(1);
    table.raw_counts.set(object, if taken == 0 { count.deallocating() } else { rest });
    taken == 0 && !count.is_deallocating()
}

pub(super) fn is_deallocating(table: &SideTable, object: Object) -> bool {
    table.raw_counts.get(object).is_deallocating()
}

pub(super) fn count(table: &SideTable, object: Object) -> usize {
    table.raw_counts.get(object).count() + 1
}
