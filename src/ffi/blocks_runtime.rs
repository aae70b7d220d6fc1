//! `objc/blocks_runtime.h`: asking a block about itself.

use crate::language::blocks::signature;
use crate::memory::{block_count, heap_block};
use crate::object::block::Block;
use std::ffi::{CStr, c_char, c_void};

/// # Safety
/// `block` must be null or a block.
unsafe fn signature_of(block: *const c_void) -> *const c_char {
    // SAFETY: the caller's promise.
    let block = unsafe { Block::from_pointer(block) };
    block.as_ref().and_then(signature::of).map_or(std::ptr::null(), CStr::as_ptr)
}

/// # Safety
/// `block` must be null or a block.
unsafe fn on_heap(block: *const c_void) -> Option<Block> {
    // SAFETY: the caller's promise.
    Block::on_heap(unsafe { Block::from_pointer(block) }?.object())
}

/// The block's type encoding, or NULL if it has none: the result, `@?`, then the parameters.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn _Block_signature(block: *mut c_void) -> *const c_char {
    // SAFETY: the program passes null or a block.
    unsafe { signature_of(block) }
}

/// The same as `_Block_signature`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn block_getType_np(block: *const c_void) -> *const c_char {
    // SAFETY: the program passes null or a block.
    unsafe { signature_of(block) }
}

/// Whether `_Block_signature` has an answer for the block.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn _Block_has_signature(block: *mut c_void) -> bool {
    // SAFETY: the program passes null or a block.
    !unsafe { signature_of(block) }.is_null()
}

/// Whether the block returns its result in memory, at an address that comes before its arguments.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn _Block_use_stret(block: *mut c_void) -> bool {
    // SAFETY: the program passes null or a block.
    unsafe { Block::from_pointer(block) }.is_some_and(Block::returns_in_memory)
}

/// Retains a heap block, unless its last reference has gone. Other blocks need no retaining.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn _Block_tryRetain(block: *const c_void) -> bool {
    // SAFETY: the program passes null or a block.
    unsafe { on_heap(block) }.is_none_or(heap_block::try_retain)
}

/// Whether the block is a heap block whose last reference has gone.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn _Block_isDeallocating(block: *const c_void) -> bool {
    // SAFETY: the program passes null or a block.
    unsafe { on_heap(block) }.is_some_and(block_count::is_deallocating)
}
