//! The blocks that an object still pointed to when it died. If one is never freed, that object's
//! `dealloc` is the likely culprit.

use super::origin::Origin;
use super::{application, introspect};
use crate::check::process::blocks::{self, Block};
use crate::object::{Class, Object};
use crate::sys::fork::Forkable;
use crate::sys::stripes::{Striped, striped};
use crate::sys::table::LazyMap;

/// Of each object. What follows is an array, and no ivar.
const MOST_BYTES: usize = 4 << 10;

#[derive(Clone, Copy)]
pub struct LeftBehind {
    /// It may have been disposed of since.
    pub class: Class,
    /// Of the pointer, in the object.
    pub offset: usize,
}

/// By the start of the block.
pub struct Owners(LazyMap<usize, LeftBehind>);

impl Forkable for Owners {}

pub static OWNERS: Striped<Owners> = striped!(Owners(LazyMap::new()));

/// # Safety
/// The object must have `size` bytes.
#[inline(always)]
pub unsafe fn note_death(object: Object, class: Class, size: usize) {
    // SAFETY: the caller's promise.
    unsafe { application::note_death(object) };
    // SAFETY: the caller's promise.
    for (offset, word) in unsafe { introspect::words(object, 8..size.min(MOST_BYTES)) } {
        if word != 0
            && word.is_multiple_of(blocks::ALIGNMENT)
            && let Some(block) = blocks::at(word).filter(|block| !block.is_freed())
            && Origin::of_plain(block).is_some_and(|origin| origin.mark_left_behind(block))
        {
            OWNERS.lock(word).0.to_mut().insert(word, LeftBehind { class, offset });
        }
    }
}

/// The latest object to die that pointed to the block.
pub fn of(block: Block) -> Option<LeftBehind> {
    Origin::of_plain(block).filter(|origin| origin.is_left_behind())?;
    OWNERS.lock(block.start()).0.get(&block.start()).copied()
}

pub fn forget(block: Block) {
    OWNERS.lock(block.start()).0.to_mut().remove(&block.start());
}
