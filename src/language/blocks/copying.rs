//! `Block_copy` and `Block_release`.

use super::classes;
use super::storage::Storage;
use crate::memory::block_count;
use crate::object::Object;
use crate::object::block::{Block, HAS_HELPERS, IS_GLOBAL};
use crate::object::isa::Isa;

/// Returns an owned reference to a block that outlives the current scope.
#[inline(always)]
pub fn copy(block: Block) -> Block {
    if Block::on_heap(block.object()).is_some() {
        block_count::retain(block);
        block
    } else if block.layout().flags & IS_GLOBAL != 0 {
        block
    } else {
        move_to_heap(block)
    }
}

#[inline(always)]
pub fn release(block: Block) {
    if Block::on_heap(block.object()).is_some() {
        block_count::release(block);
    }
}

fn move_to_heap(original: Block) -> Block {
    let (source, size) = (original.object().memory(), original.size());
    let storage = Storage::for_copy_of(source, size);
    // SAFETY: the storage has room for the literal, and is a block once it holds its bytes.
    let copy = unsafe {
        storage.memory().copy_from_nonoverlapping(source, size);
        Block::from_object(Object::from_memory(storage.memory()))
    };
    copy.object().isa().store(Isa::raw(classes::heap()));
    block_count::begin(copy);
    if original.layout().flags & HAS_HELPERS != 0 {
        // SAFETY: the flag says that the helper exists. If it throws, it has undone its own work.
        unsafe { ((*original.layout().descriptor).copy)(copy, original) };
    }
    storage.keep();
    copy
}
