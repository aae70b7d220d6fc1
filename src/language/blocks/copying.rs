//! `Block_copy` and `Block_release`.

use super::classes;
use super::other_runtime::{self, ITS_FLAGS, ON_ITS_HEAP};
use super::storage::Storage;
use crate::memory::heap_block;
use crate::object::Object;
use crate::object::block::{Block, BlockLayout, HAS_CXX_CAPTURE, HAS_HELPERS, IS_GLOBAL};
use crate::object::isa::Isa;

/// Returns an owned reference to a block that outlives the current scope. `objc_release` can give
/// it up, so another runtime's heap block is copied like one on the stack.
#[inline(always)]
pub fn copy(block: Block) -> Block {
    if block.layout().flags & IS_GLOBAL != 0 {
        block
    } else if is_on_our_heap(block) {
        heap_block::try_retain(block);
        block
    } else {
        move_to_heap(block)
    }
}

/// Like `copy`, for a caller that will use `release`, and may count on a heap block staying itself.
#[inline(always)]
pub fn copy_in_any_runtime(block: Block) -> Block {
    match other_runtime::owner(|| block.layout().flags) {
        Some(owner) => (owner.copy)(block),
        None => copy(block),
    }
}

#[inline(always)]
pub fn release(block: Block) {
    if is_on_our_heap(block) {
        heap_block::release(block);
    } else if let Some(owner) = other_runtime::owner(|| block.layout().flags) {
        (owner.release)(block);
    }
}

/// Another runtime's copy of one of our heap blocks has the same class.
#[inline(always)]
fn is_on_our_heap(block: Block) -> bool {
    block.layout().flags & ON_ITS_HEAP == 0 && Block::on_heap(block.object()).is_some()
}

/// The commonest block to be copied, and one whose alignment is known.
#[inline(always)]
fn captures_one_reference(block: Block) -> bool {
    block.size() == size_of::<BlockLayout>() + size_of::<usize>()
        && block.layout().flags & (HAS_HELPERS | HAS_CXX_CAPTURE) == HAS_HELPERS
}

fn move_to_heap(original: Block) -> Block {
    let (source, size) = (original.object().memory(), original.size());
    let storage = match captures_one_reference(original) {
        true => Storage::aligned(size, align_of::<usize>()),
        false => Storage::for_copy_of(source, size),
    };
    // SAFETY: the storage has room for the literal, and is a block once it holds its bytes.
    let copy = unsafe {
        storage.memory().copy_from_nonoverlapping(source, size);
        storage.memory().cast::<BlockLayout>().as_mut().flags &= !ITS_FLAGS;
        Block::from_object(Object::from_memory(storage.memory()))
    };
    copy.object().isa().store(Isa::raw(classes::heap()));
    heap_block::begin(copy, move || {
        if original.layout().flags & HAS_HELPERS != 0 {
            // SAFETY: the flag says that the helper exists. If it throws, it has undone its own work.
            unsafe { ((*original.layout().descriptor).copy)(copy, original) };
        }
    });
    storage.keep();
    copy
}
