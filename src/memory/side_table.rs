//! The striped tables that hold what does not fit in an object: raw counts and weak references.

use super::pins::{HasPins, Pins};
use super::side_count::SideCounts;
use super::weak::table::WeakTable;
use crate::object::Object;
use crate::sys::fork::Forkable;
use crate::sys::lock::Guard;
use crate::sys::stripes::{Striped, striped};
use crate::sys::table::Anchored;
use crate::sys::thread;

pub struct SideTable {
    pub(super) weak: WeakTable,
    /// Objects that are answering a weak load. Their teardown waits.
    pub(super) pins: Pins,
    pub(super) raw_counts: SideCounts<Anchored>,
}

pub static SIDE_TABLES: Striped<SideTable> = striped!(SideTable {
    weak: WeakTable::new(),
    pins: Pins::new(),
    raw_counts: SideCounts::new()
});

#[inline(always)]
#[cfg_attr(debug_assertions, track_caller)]
pub(super) fn lock(object: Object) -> Guard<'static, SideTable> {
    SIDE_TABLES.lock(object.address())
}

impl HasPins for SideTable {
    fn pins(&mut self) -> &mut Pins {
        &mut self.pins
    }
}

impl Forkable for SideTable {
    fn forget_other_threads(&mut self) {
        self.pins.forget_other_threads();
        // glibc keeps the parent's answer.
        if !thread::is_only_thread() {
            self.weak.note_lost_threads();
        }
    }
}
