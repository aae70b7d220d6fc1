//! The count of an object with a packed isa: up to 255 in the isa, and the rest in one side table.
//!
//! A signal handler may retain and release, so that table has a lock of its own, which is held with
//! signals blocked, and takes no memory from `malloc`. One operation in 128 at most gets that far.
//!
//! Each function gives `None`, with nothing done, if it finds that the isa has become raw.

use super::side_count::{SideCount, SideCounts};
use crate::object::Object;
use crate::object::isa::{HALF, Isa, Released, Retain};
use crate::sys::pages::Pages;
use crate::sys::signal_lock::{SignalLock, Versions};

pub static OVERFLOW: SignalLock<SideCounts<Pages>> = SignalLock::new(SideCounts::new());

#[inline(never)]
fn set(counts: &mut Versions<SideCounts<Pages>>, object: Object, count: SideCount) {
    counts.change(|counts| counts.set(object, count));
}

/// False if the object is deallocating.
#[inline(always)]
pub(super) fn increment(object: Object, mut isa: Isa) -> Option<bool> {
    while isa.is_packed() {
        let attempt = match isa.retained() {
            Retain::Deallocating => return Some(false),
            Retain::Inline(next) => object.isa().replace(isa, next),
            Retain::Overflow(next) => spill(object, isa, next),
        };
        let Err(found) = attempt else { return Some(true) };
        isa = found;
    }
    None
}

/// True if that was the last reference.
#[inline(always)]
pub(super) fn decrement(object: Object, mut isa: Isa) -> Option<bool> {
    while isa.is_packed() {
        let attempt = match isa.released() {
            Released::Underflow => borrow(object, isa),
            released => apply(object, isa, released),
        };
        match attempt {
            Ok(was_last) => return Some(was_last),
            Err(found) => isa = found,
        }
    }
    None
}

#[inline(always)]
fn apply(object: Object, found: Isa, released: Released) -> Result<bool, Isa> {
    match released {
        Released::Inline(next) => object.isa().replace_releasing(found, next).map(|()| false),
        Released::Last(next) => object.isa().replace_finally(found, next).map(|()| true),
        Released::Deallocating | Released::Underflow => Ok(false),
    }
}

/// The retain that moves half of a full inline count to the table.
#[cold]
#[inline(never)]
fn spill(object: Object, full: Isa, halved: Isa) -> Result<(), Isa> {
    OVERFLOW.with(|counts| {
        let isa = object.isa().load();
        if isa != full {
            return Err(isa);
        }
        // The table gains first and loses last, so a child that is forked meanwhile never has too low a
        // count. It may be left with an entry that no isa claims.
        let before = if full.has_side_count() { counts.get(object) } else { SideCount::default() };
        set(counts, object, before.plus(HALF));
        object.isa().replace(full, halved).inspect_err(|_| set(counts, object, before))
    })
}

/// The release that first refills an empty inline count from the table.
#[cold]
#[inline(never)]
fn borrow(object: Object, empty: Isa) -> Result<bool, Isa> {
    OVERFLOW.with(|counts| {
        let (rest, taken) = counts.get(object).minus(HALF);
        let was_last = apply(object, empty, empty.refilled(taken, rest.count() > 0).released())?;
        set(counts, object, rest);
        Ok(was_last)
    })
}

/// The part of the count that is in the isa, and the part that is in the table.
#[inline]
pub(super) fn parts(object: Object, isa: Isa) -> Option<(usize, usize)> {
    if !isa.has_side_count() {
        return Some((isa.inline_count(), 0));
    }
    OVERFLOW.with(|counts| {
        let isa = object.isa().load();
        isa.is_packed().then(|| (isa.inline_count(), counts.get(object).count()))
    })
}

/// Removes the table's part, for an object that has died or whose isa has become raw.
#[cold]
pub(super) fn take_overflow(object: Object) -> SideCount {
    OVERFLOW.with(|counts| {
        let count = counts.get(object);
        set(counts, object, SideCount::default());
        count
    })
}
