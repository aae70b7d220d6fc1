//! The striped tables that hold what does not fit in an object: counts and weak references.

use super::pins::{HasPins, Pins};
use super::side_count::SideCount;
use super::weak::table::WeakTable;
use crate::object::Object;
use crate::sys::fork::Forkable;
use crate::sys::lock::Guard;
use crate::sys::stripes::{Striped, striped};
use crate::sys::table::{Map, new_map, shrink_if_sparse};

pub struct SideTable {
    pub(super) weak: WeakTable,
    /// Objects that are answering a weak load. Their teardown waits.
    pub(super) pins: Pins,
    counts: Map<Object, SideCount>,
}

pub static SIDE_TABLES: Striped<SideTable> =
    striped!(SideTable { weak: WeakTable::new(), pins: Pins::new(), counts: new_map() });

#[inline(always)]
pub(super) fn lock(object: Object) -> Guard<'static, SideTable> {
    SIDE_TABLES.lock(object.address())
}

impl SideTable {
    /// An isa may claim a count that is not here, if it was copied from another object.
    pub(super) fn count(&self, object: Object) -> SideCount {
        self.counts.get(&object).copied().unwrap_or_default()
    }

    pub(super) fn set_count(&mut self, object: Object, count: SideCount) {
        if count != SideCount::default() {
            self.counts.insert(object, count);
        } else if self.counts.remove(&object).is_some() {
            shrink_if_sparse(&mut self.counts);
        }
    }
}

impl HasPins for SideTable {
    fn pins(&mut self) -> &mut Pins {
        &mut self.pins
    }
}

impl Forkable for SideTable {
    fn forget_other_threads(&mut self) {
        self.pins.forget_other_threads();
    }
}
