//! `Block.h`: copying blocks to the heap, and releasing them.

use crate::language::blocks::captures::Capture;
use crate::language::blocks::copying;
use crate::object::block::Block;
use std::ffi::{c_int, c_void};

/// Returns a block that outlives its scope, for the caller to release: a heap copy of a stack
/// block, and otherwise the block itself. NULL gives NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn _Block_copy(block: *const c_void) -> *mut c_void {
    // SAFETY: the program passes null or a block.
    unsafe { Block::from_pointer(block) }
        .map_or(block.cast_mut(), |it| copying::copy_in_any_runtime(it).as_ptr())
}

/// Gives up a reference to a heap block. It does nothing to NULL or to any other block.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn _Block_release(block: *const c_void) {
    // SAFETY: the program passes null or a block.
    if let Some(block) = unsafe { Block::from_pointer(block) } {
        copying::release(block);
    }
}

/// For a block's copy helper: stores in `destination` what the copy holds for the capture `value`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn _Block_object_assign(
    destination: *mut c_void,
    value: *const c_void,
    kind: c_int,
) {
    // SAFETY: the helper passes a pointer-sized field, and a value of the kind that it names.
    unsafe { destination.cast::<*mut c_void>().write(Capture::new(value.cast_mut(), kind).keep()) }
}

/// For a block's dispose helper, and the end of a `__block` variable's scope: gives up a capture.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn _Block_object_dispose(value: *const c_void, kind: c_int) {
    // SAFETY: the helper passes a value of the kind that it names.
    unsafe { Capture::new(value.cast_mut(), kind) }.let_go();
}
