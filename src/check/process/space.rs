//! Reading memory that may be unmapped, untouched or protected, without a crash.

use super::cpu::WORD;
use super::pages;
use super::ranges::Ranges;
use crate::sys::sanitizer::peek;
use crate::sys::{image, kernel};
use std::ops::Range;

/// Asking the kernel which pages are in use pays from this size on.
const LARGE: usize = 64 << 10;

/// A number in the kernel's account of this process.
pub fn status(field: &str) -> Option<usize> {
    let text = std::fs::read_to_string("/proc/thread-self/status").ok()?;
    text.lines().find_map(|line| line.strip_prefix(field)?.split_whitespace().next()?.parse().ok())
}

/// For an address that may be anything.
pub fn word(address: usize) -> Option<usize> {
    let is_readable = kernel::can_read(address)
        && (address.is_multiple_of(WORD) || kernel::can_read(address.checked_add(WORD - 1)?));
    // SAFETY: the kernel has just read it.
    is_readable.then(|| unsafe { peek(address) })
}

/// Shows `visit` the address and the value of each aligned word of `range` that can be read.
pub fn for_each_readable_word(range: Range<usize>, mut visit: impl FnMut(usize, usize)) {
    let page = crate::sys::pages::size();
    for start in pages::around(range.clone()).step_by(page).filter(|&it| kernel::can_read(it)) {
        // SAFETY: the kernel has just read the page.
        unsafe {
            for_each_word_of(start.max(range.start)..range.end.min(start + page), &mut visit)
        };
    }
}

/// The address space of a copy of the process.
pub struct Space {
    pub code: Ranges,
    /// A page that is not in memory may then still hold something.
    has_swapped: bool,
    page: usize,
}

impl Space {
    /// # Safety
    /// Only for a copy of the process, since reading may change what a page allows.
    pub unsafe fn of_this_copy(has_swapped: bool) -> Self {
        let mut code = Vec::new();
        image::for_each(|image| code.extend(image.segments_with(elf::abi::PF_X)));
        Self { code: code.into_iter().collect(), has_swapped, page: crate::sys::pages::size() }
    }

    /// For an address that may be anything.
    pub fn word(&self, address: usize) -> Option<usize> {
        word(address)
    }

    /// A program may lock a page between its uses.
    pub fn can_read_page(&self, address: usize) -> bool {
        // SAFETY: the page allowed no access.
        let unlock =
            || unsafe { pages::protect(pages::around(address..address + 1), libc::PROT_READ) };
        kernel::can_read(address) || unlock() && kernel::can_read(address)
    }

    /// Shows `visit` the address and the value of each aligned word of `range` that may have been
    /// written. Returns how many bytes that is.
    pub fn for_each_word(&self, range: Range<usize>, mut visit: impl FnMut(usize, usize)) -> usize {
        let mut used = 0;
        let mut read = |start: usize| {
            let part = start.max(range.start)..range.end.min(start + self.page);
            if !part.is_empty() && self.can_read_page(start) {
                used += part.len();
                // SAFETY: the kernel has just read the page.
                unsafe { for_each_word_of(part, &mut visit) };
            }
        };
        if range.len() >= LARGE && !self.has_swapped {
            pages::for_each_resident(range.clone(), read);
        } else {
            pages::around(range.clone()).step_by(self.page).for_each(&mut read);
        }
        used
    }

    /// The same, and faster, for part of a block whose ends are known to be readable.
    pub fn for_each_word_of_block(&self, block: Range<usize>, mut visit: impl FnMut(usize, usize)) {
        if block.len() > self.page {
            self.for_each_word(block, visit);
        } else {
            // SAFETY: it has no page but those of its ends.
            unsafe { for_each_word_of(block, &mut visit) }
        }
    }
}

/// # Safety
/// All of `range` must be readable.
unsafe fn for_each_word_of(range: Range<usize>, visit: &mut impl FnMut(usize, usize)) {
    for address in (range.start.next_multiple_of(WORD)..range.end / WORD * WORD).step_by(WORD) {
        // SAFETY: the caller's promise.
        visit(address, unsafe { peek(address) });
    }
}
