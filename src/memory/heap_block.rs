//! Counting what is known to be a heap block, as `Block_copy` and `Block_release` do.

use super::{block_count, death, root, teardown};
use crate::object::ClassFlags;
use crate::object::block::Block;

/// Gives a new copy its first reference. `copy_captures` runs the block's helper.
#[inline(always)]
pub fn begin(block: Block, copy_captures: impl Fn()) {
    death::BLOCK_DISPOSER.get_or_init(|| &(teardown::dispose_block as death::BlockDisposer));
    block_count::begin(block, copy_captures);
}

/// False if the block is deallocating.
#[inline(always)]
pub fn try_retain(block: Block) -> bool {
    if is_watched(block) { root::try_retain(block.object()) } else { block_count::increment(block) }
}

#[inline(always)]
pub fn release(block: Block) {
    if is_watched(block) {
        root::release_at_home(block.object());
    } else if block_count::decrement(block) {
        death::destroy(block.object());
    }
}

#[inline(always)]
fn is_watched(block: Block) -> bool {
    block.object().class().has(ClassFlags::WATCHED)
}
