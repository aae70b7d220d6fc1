//! Two things that leave no trace in an object's record, but explain a later use of it.
//!
//! They are kept in a small table by the object's serial, and a newer one may push an older one out.
//! That costs only the advice.

use crate::check::record::base;
use crate::check::record::stack::{Moment, Stack};
use crate::check::record::{introspect, plumbing, records};
use crate::memory::observer::Use;
use crate::object::{ClassFlags, Object};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

const PLACES: usize = 4096;

/// From the top: the serial's upper part (32 bits), a count (8) and a stack (24). Relaxed: each word
/// stands alone.
struct Table([AtomicU64; PLACES]);

/// The first of the retains that an object got during its `dealloc`, and how many are unreleased.
static RETAINED_WHILE_DYING: Table = Table([const { AtomicU64::new(0) }; _]);
/// Where a bitwise copy came to point to an object.
static SHARED_BY_COPY: Table = Table([const { AtomicU64::new(0) }; _]);

impl Table {
    fn get(&self, serial: u64) -> Option<(u8, Stack)> {
        let word = self.0[serial as usize % PLACES].load(Relaxed);
        let (count, stack) = ((word >> Stack::BITS) as u8, word as u32 & ((1 << Stack::BITS) - 1));
        (word >> 32 == serial / PLACES as u64 && count > 0).then(|| (count, Stack::from_id(stack)))
    }

    fn set(&self, serial: u64, count: u8, stack: Stack) {
        let word = (serial / PLACES as u64) << 32 | u64::from(count) << Stack::BITS;
        self.0[serial as usize % PLACES].store(word | u64::from(stack.id()), Relaxed);
    }
}

const _: () = assert!(Stack::BITS == 24);

/// For an operation that changes no count.
#[inline(always)]
pub fn note_uncounted(operation: Use, object: Object) {
    #[inline(never)]
    fn note(operation: Use, object: Object) {
        let Some(serial) = records::with(object, |record| record.serial()) else { return };
        match (operation, RETAINED_WHILE_DYING.get(serial)) {
            (Use::WeakStore, _) => {}
            (Use::Retain, None) => {
                RETAINED_WHILE_DYING.set(serial, 1, plumbing::request_for(object).stack);
            }
            (Use::Retain, Some((count, stack))) => {
                RETAINED_WHILE_DYING.set(serial, count.saturating_add(1), stack);
            }
            (_, Some((count, stack))) => RETAINED_WHILE_DYING.set(serial, count - 1, stack),
            (_, None) => {}
        }
    }
    if !object.class().has(ClassFlags::META | ClassFlags::PERMANENT_INSTANCES)
        && base::is_deallocating(object)
    {
        note(operation, object);
    }
}

/// `copy` has just been filled with the bytes of another instance.
pub fn note_bitwise_copy(copy: Object) {
    const WORD: usize = size_of::<usize>();
    let stack = Moment::now().stack;
    let size = copy.class().instance_size();
    // SAFETY: an instance has its class's size.
    for (_, word) in unsafe { introspect::words(copy, WORD..size) } {
        if let Some(serial) = records::at(word, |_, record| record.serial()) {
            SHARED_BY_COPY.set(serial, 1, stack);
        }
    }
}

pub fn retain_while_dying(serial: u64) -> Option<Stack> {
    RETAINED_WHILE_DYING.get(serial).map(|(_, stack)| stack)
}

pub fn bitwise_copy(serial: u64) -> Option<Stack> {
    SHARED_BY_COPY.get(serial).map(|(_, stack)| stack)
}
