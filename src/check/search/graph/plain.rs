//! The blocks and the mappings of the program that are no objects.

use super::index::Index;
use crate::check::process::blocks::{self, Block};
use crate::check::process::mappings;
use crate::check::process::ranges::Ranges;
use crate::check::process::space::Space;
use crate::sys::arch::ADDRESS_BITS;
use crate::sys::pages;

pub struct PlainMemory {
    /// In the order of their addresses.
    pub starts: Vec<usize>,
    pub index: Index,
    pub mappings: Ranges,
}

/// Visits the blocks that are in use, in the order of their addresses. It leaves out one that is
/// unmapped: the program has then freed it by a function that only its allocator has.
pub fn for_each_block(space: &Space, mut visit: impl FnMut(Block)) {
    let mut readable_page = 0;
    let mut can_read = |address: usize| {
        let page = address & !(pages::size() - 1);
        if page != readable_page && space.can_read_page(page) {
            readable_page = page;
        }
        page == readable_page
    };
    for block in blocks::all().filter(|block| !block.is_freed()) {
        if can_read(block.start()) && can_read(block.start() + block.size().saturating_sub(1)) {
            visit(block);
        }
    }
}

impl PlainMemory {
    pub fn new(starts: Vec<usize>) -> Self {
        let size = |at| blocks::at(starts[at]).map_or(0, Block::size);
        let index = Index::new(starts.len(), |at| starts[at], size);
        Self { starts, index, mappings: mappings::all().into_iter().collect() }
    }

    /// The block that `value` points into, and its place in `starts`. A program may keep flags or a
    /// counter in the bits above an address.
    #[inline]
    pub fn block_at(&self, value: usize) -> Option<(usize, Block)> {
        let address = value & ((1 << ADDRESS_BITS.max(48)) - 1);
        let index = self.index.floor(address, |at| self.starts[at])?;
        let block = blocks::at(self.starts[index])?;
        (address - block.start() < block.size().max(1)).then_some((index, block))
    }
}
