//! Blocks on pages of their own, so that the very access to freed memory, or past an end, faults.
//!
//! A block ends where a page begins that allows no access. Each costs two of the kernel's mappings,
//! a page of memory and four system calls, so not every block can have that. Once either is running
//! short, the rest goes to the places in the code that have had least of it.

use super::blocks::ALIGNMENT;
use super::pages;
use super::table::Table;
use crate::sys::table::{Map, new_map};
use std::ops::Range;

/// A third of the kernel's usual limit of mappings is left to the program.
pub const MOST_BLOCKS: usize = 20_000;
/// Every block is guarded until this many have been, or a quarter of the room is taken.
const GENEROUS: u64 = 20_000;
/// After that, a place gets its first few, and then ever fewer.
const FIRST_OF_A_PLACE: u32 = 32;
const RAREST: u32 = 1024;
/// Blocks that stay, as those of an application's start-up do, must leave room for later places.
const LIVING_OF_A_PLACE: u32 = 4;

#[derive(Default)]
struct Place {
    asked: u32,
    living: u32,
}

pub struct Guards {
    places: Map<u32, Place>,
    /// The place of each block that has not been freed, by its start.
    living: Map<usize, u32>,
    /// With those in the quarantine.
    mapped: usize,
    guarded: u64,
    unguarded: u64,
}

pub static GUARDS: Table<Guards> = Table::new(Guards {
    places: new_map(),
    living: new_map(),
    mapped: 0,
    guarded: 0,
    unguarded: 0,
});

impl Guards {
    fn admits(&mut self, place: u32) -> bool {
        let is_crowded = self.living.len() >= MOST_BLOCKS / 4;
        let place = self.places.entry(place).or_default();
        place.asked = place.asked.wrapping_add(1);
        let interval = (place.asked / FIRST_OF_A_PLACE + 1).next_power_of_two().min(RAREST);
        let is_due = self.guarded < GENEROUS || place.asked.is_multiple_of(interval);
        self.mapped < MOST_BLOCKS && is_due && (!is_crowded || place.living < LIVING_OF_A_PLACE)
    }
}

/// The pages that a guarded block is on.
pub fn pages_of(block: Range<usize>) -> Range<usize> {
    pages::around(block.start..block.start + block.len().max(1))
}

/// The bytes between a guarded block's end and the page that faults.
pub fn slack_of(block: Range<usize>) -> Range<usize> {
    block.end..pages_of(block).end
}

/// Zeroed memory for a block that the code at `place` has asked for, if it is to be guarded.
pub fn allocate(size: usize, alignment: usize, place: u32, is_wanted: bool) -> Option<usize> {
    let page = crate::sys::pages::size();
    GUARDS.with(|guards| {
        let is_possible = is_wanted && alignment <= page && size <= isize::MAX as usize / 2;
        let start =
            if is_possible && guards.admits(place) { map(size, alignment, page) } else { None };
        let Some(start) = start else {
            guards.unguarded += 1;
            return None;
        };
        guards.places.entry(place).or_default().living += 1;
        guards.living.insert(start, place);
        guards.mapped += 1;
        guards.guarded += 1;
        Some(start)
    })
}

fn map(size: usize, alignment: usize, page: usize) -> Option<usize> {
    let size = size.max(1).next_multiple_of(alignment.max(ALIGNMENT));
    let length = size.next_multiple_of(page);
    let first = pages::map(length + page, libc::PROT_NONE)?;
    // SAFETY: the mapping is new, and no one else's.
    unsafe {
        if !pages::protect(first..first + length, pages::READ_WRITE) {
            pages::unmap(first..first + length + page);
            return None;
        }
    }
    Some(first + length - size)
}

/// The program has freed the block, so every access to it is to fault.
///
/// # Safety
/// `block` must be from `allocate`.
pub unsafe fn close(block: Range<usize>) {
    GUARDS.with(|guards| guards.note_freed(block.start));
    // SAFETY: only faulty code uses it.
    unsafe { pages::protect(pages_of(block), libc::PROT_NONE) };
}

/// Undoes `close`.
///
/// # Safety
/// `block` must be from `allocate`.
pub unsafe fn reopen(block: Range<usize>) -> bool {
    // SAFETY: it takes no access away.
    unsafe { pages::protect(pages_of(block), pages::READ_WRITE) }
}

/// # Safety
/// `block` must be from `allocate`, and not be used again.
pub unsafe fn release(block: Range<usize>) {
    let own = pages_of(block.clone());
    GUARDS.with(|guards| {
        guards.note_freed(block.start);
        guards.mapped -= 1;
    });
    // SAFETY: the caller's promise.
    unsafe { pages::unmap(own.start..own.end + crate::sys::pages::size()) };
}

impl Guards {
    fn note_freed(&mut self, start: usize) {
        if let Some(place) = self.living.remove(&start) {
            self.places.entry(place).or_default().living -= 1;
        }
    }
}

/// How many blocks were guarded, and how many were not.
pub fn counts() -> (u64, u64) {
    GUARDS.with(|guards| (guards.guarded, guards.unguarded))
}
