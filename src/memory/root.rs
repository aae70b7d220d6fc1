//! The runtime's own count, on which a root class builds. Nothing here asks the class.

use super::observer::{self, Use};
use super::side_table::{self, SideTable};
use super::{block_count, death};
use crate::object::block::Block;
use crate::object::isa::{HALF, Isa, Released, Retain};
use crate::object::{Class, ClassFlags, Id, Object};
use crate::sys::sanitizer;

/// Where an object's count is. `Inline` may become `SideTable`, under that table's lock; nothing
/// else changes.
#[derive(Clone, Copy)]
pub(super) enum Home {
    Inline(Isa),
    SideTable,
    Block(Block),
    Permanent,
}

impl Home {
    #[inline(always)]
    pub(super) fn of(object: Object) -> Self {
        let isa = object.isa().load();
        if isa.is_packed() {
            return Self::Inline(isa);
        }
        let flags = isa.class().flags();
        if flags.contains(ClassFlags::HEAP_BLOCK) {
            // SAFETY: the flag marks the class of heap blocks.
            Self::Block(unsafe { Block::from_object(object) })
        } else if flags.intersects(ClassFlags::META | ClassFlags::PERMANENT_INSTANCES)
            // Only the compiler makes instances of a class that is not loaded yet.
            || !flags.contains(ClassFlags::REGISTERED)
        {
            Self::Permanent
        } else {
            Self::SideTable
        }
    }
}

/// One attempt at the common retain, if the class has none of the flags in `unless`.
#[inline(always)]
pub fn retain_quickly(object: Object, unless: ClassFlags) -> bool {
    let isa = object.isa().load();
    isa.plainly_retained()
        .is_some_and(|next| !isa.class().has(unless) && object.isa().replace(isa, next).is_ok())
}

pub(super) enum Quick {
    Done,
    WasLast(Class),
    NotDone,
}

/// One attempt at the common releases, if the class has none of the flags in `unless`.
#[inline(always)]
pub(super) fn release_quickly(object: Object, unless: ClassFlags) -> Quick {
    let isa = object.isa().load_for_release();
    if isa.class().has(unless) {
        Quick::NotDone
    } else if let Some(next) = isa.plainly_released() {
        object.isa().replace_releasing(isa, next).map_or(Quick::NotDone, |()| Quick::Done)
    } else if isa.is_solely_owned() {
        object.isa().store(isa.finally_released());
        Quick::WasLast(isa.class())
    } else {
        Quick::NotDone
    }
}

#[inline(always)]
pub fn retain(object: Object) -> Id {
    if retain_quickly(object, ClassFlags::WATCHED) { object.id() } else { retain_slowly(object) }
}

#[inline(never)]
pub(super) extern "C-unwind" fn retain_slowly(object: Object) -> Id {
    increment(object, retain_in_table);
    std::hint::black_box(object.id())
}

/// Retains the object unless it is deallocating.
#[inline]
pub fn try_retain(object: Object) -> bool {
    increment(object, try_retain_in_table)
}

#[inline(always)]
fn increment(object: Object, in_table: fn(Object) -> bool) -> bool {
    if !observer::permits(Use::Retain, object) {
        return false;
    }
    loop {
        match Home::of(object) {
            Home::Permanent => return true,
            Home::Block(block) => return block_count::increment(block),
            Home::Inline(isa) if let Retain::Inline(next) = isa.retained() => {
                if object.isa().replace(isa, next).is_ok() {
                    return true;
                }
            }
            Home::Inline(isa) if isa.is_deallocating() => return false,
            Home::Inline(_) | Home::SideTable => return in_table(object),
        }
    }
}

#[inline(never)]
fn try_retain_in_table(object: Object) -> bool {
    side_table::lock(object).try_retain(object)
}

#[inline(never)]
fn retain_in_table(object: Object) -> bool {
    let mut table = side_table::lock(object);
    let is_living = table.try_retain(object);
    if !is_living && matches!(Home::of(object), Home::SideTable) {
        // A raw count moves even during `dealloc`; the release that follows takes this back.
        let count = table.count(object).plus(1);
        table.set_count(object, count);
    }
    is_living
}

#[inline(always)]
pub fn release(object: Object) {
    match release_quickly(object, ClassFlags::WATCHED) {
        Quick::Done => {}
        Quick::WasLast(class) => death::destroy_instance(object, class),
        Quick::NotDone => release_slowly(object),
    }
}

#[inline(never)]
pub(super) extern "C-unwind" fn release_slowly(object: Object) {
    if decrement(object) {
        death::destroy(object);
    }
}

/// Releases the object but leaves its destruction to the caller, who gets `true` if it is due.
#[inline(always)]
pub fn release_was_last(object: Object) -> bool {
    #[inline(never)]
    extern "C-unwind" fn slowly(object: Object) -> bool {
        decrement(object)
    }
    match release_quickly(object, ClassFlags::WATCHED) {
        Quick::Done => false,
        Quick::WasLast(_) => true,
        Quick::NotDone => slowly(object),
    }
}

#[inline(always)]
fn decrement(object: Object) -> bool {
    if !observer::permits(Use::Release, object) {
        return false;
    }
    sanitizer::release(object.address());
    let was_last = loop {
        match Home::of(object) {
            Home::Permanent => break false,
            Home::Block(block) => break block_count::decrement(block),
            Home::Inline(isa) if isa.released() != Released::Underflow => {
                if let Ok(was_last) = release_inline(object, isa, isa) {
                    break was_last;
                }
            }
            Home::Inline(_) | Home::SideTable => break release_in_table(object),
        }
    };
    if was_last {
        sanitizer::acquire(object.address());
    }
    was_last
}

/// Replaces the word `found` with a release of `from`, whose inline count is ready for one.
#[inline(always)]
fn release_inline(object: Object, found: Isa, from: Isa) -> Result<bool, Isa> {
    match from.released() {
        Released::Inline(next) => object.isa().replace_releasing(found, next).map(|()| false),
        Released::Last(next) => object.isa().replace_finally(found, next).map(|()| true),
        Released::Deallocating | Released::Underflow => Ok(false),
    }
}

#[inline(never)]
fn release_in_table(object: Object) -> bool {
    let mut table = side_table::lock(object);
    let side = table.count(object);
    loop {
        let Home::Inline(isa) = Home::of(object) else {
            let (rest, taken) = side.minus(1);
            table.set_count(object, if taken == 0 { side.deallocating() } else { rest });
            return taken == 0 && !side.is_deallocating();
        };
        let (rest, from) = if isa.released() == Released::Underflow {
            let (rest, taken) = side.minus(HALF);
            (rest, isa.refilled(taken, rest.count() > 0))
        } else {
            (side, isa)
        };
        if let Ok(was_last) = release_inline(object, isa, from) {
            table.set_count(object, rest);
            return was_last;
        }
    }
}

impl SideTable {
    /// Retains an object of this table unless it is deallocating.
    pub(super) fn try_retain(&mut self, object: Object) -> bool {
        loop {
            let (isa, next, to_table) = match Home::of(object) {
                Home::Permanent => return true,
                Home::Block(block) => return block_count::increment(block),
                Home::SideTable if self.count(object).is_deallocating() => return false,
                Home::SideTable => {
                    self.set_count(object, self.count(object).plus(1));
                    return true;
                }
                Home::Inline(isa) => match isa.retained() {
                    Retain::Deallocating => return false,
                    Retain::Inline(next) => (isa, next, 0),
                    Retain::Overflow(next) => (isa, next, HALF),
                },
            };
            if object.isa().replace(isa, next).is_ok() {
                if to_table > 0 {
                    self.set_count(object, self.count(object).plus(to_table));
                }
                return true;
            }
        }
    }

    pub(super) fn is_deallocating(&self, object: Object) -> bool {
        match Home::of(object) {
            Home::SideTable => self.count(object).is_deallocating(),
            _ => is_deallocating(object),
        }
    }
}

#[inline]
pub fn is_deallocating(object: Object) -> bool {
    match Home::of(object) {
        Home::Inline(isa) => isa.is_deallocating(),
        Home::SideTable => side_table::lock(object).count(object).is_deallocating(),
        Home::Block(block) => block_count::is_deallocating(block),
        Home::Permanent => false,
    }
}

/// The whole count; `usize::MAX` for a permanent object.
pub fn retain_count(object: Object) -> usize {
    match Home::of(object) {
        Home::Inline(isa) if !isa.has_side_count() => isa.inline_count(),
        Home::Block(block) => block_count::count(block),
        Home::Permanent => usize::MAX,
        Home::Inline(_) | Home::SideTable => {
            let table = side_table::lock(object);
            let isa = object.isa().load();
            table.count(object).count() + if isa.is_packed() { isa.inline_count() } else { 1 }
        }
    }
}
