//! The objects that a test expects to die.

use crate::check::record::records;
use crate::check::record::stack::{Moment, Stack};
use crate::object::Object;
use crate::sys::fork::Forkable;
use crate::sys::lock::Lock;

#[derive(Clone, Copy)]
pub struct Expectation {
    address: usize,
    pub serial: u64,
    pub stack: Stack,
}

impl Expectation {
    fn is_unmet(&self) -> bool {
        records::at(self.address, |_, record| record.serial()) == Some(self.serial)
    }
}

pub struct Expectations(Vec<Expectation>);

impl Forkable for Expectations {
    /// The parent answers for its own.
    fn forget_other_threads(&mut self) {
        self.0.clear();
    }
}

pub static EXPECTATIONS: Lock<Expectations> = Lock::new(Expectations(Vec::new()));

/// It does nothing for an object that has no record, which is dead or cannot die.
pub fn add(object: Object) {
    let Some(serial) = records::with(object, |record| record.serial()) else { return };
    let expectation = Expectation { address: object.address(), serial, stack: Moment::now().stack };
    let list = &mut EXPECTATIONS.lock().0;
    if list.len() == list.capacity() {
        list.retain(Expectation::is_unmet);
        list.reserve(list.len());
    }
    list.push(expectation);
}

/// Forgets them all, and returns one for each object that is still alive.
pub fn take_unmet() -> Vec<Expectation> {
    let mut list = std::mem::take(&mut EXPECTATIONS.lock().0);
    list.retain(Expectation::is_unmet);
    list.sort_by_key(|expectation| expectation.serial);
    list.dedup_by_key(|expectation| expectation.serial);
    list
}
