//! Methods whose code is a block, and the classes of blocks.

use crate::ffi::out;
use crate::ffi::types::{BOOL, Class, IMP, id};
use crate::language::blocks::{classes, signature, trampolines};
use crate::object::block::Block;
use crate::startup;
use std::ffi::c_char;

/// Returns code for a method that calls a copy of `block`, with `self` and then the method's
/// arguments but no selector. NULL if `block` is nil, or the system gives no executable memory.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn imp_implementationWithBlock(block: id) -> IMP {
    // SAFETY: the program passes nil or a block.
    unsafe { Block::from_pointer(block.as_ptr()) }.and_then(trampolines::create)
}

/// The block behind a result of `imp_implementationWithBlock`, or nil for any other code.
#[unsafe(no_mangle)]
pub extern "C" fn imp_getBlock(method: IMP) -> id {
    method.and_then(trampolines::block_of).map(Block::object).into()
}

/// Releases the block behind a result of `imp_implementationWithBlock`, which must not be called
/// again. Returns NO for any other code.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn imp_removeBlock(method: IMP) -> BOOL {
    method.is_some_and(trampolines::destroy).into()
}

/// The type encoding of the method that `block` would make, for the caller to `free`. NULL unless
/// the block's first parameter is an object.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn block_copyIMPTypeEncoding_np(block: id) -> *mut c_char {
    // SAFETY: the program passes nil or a block.
    let block = unsafe { Block::from_pointer(block.as_ptr()) };
    let types = block.as_ref().and_then(signature::of).and_then(signature::as_method);
    types.map_or(std::ptr::null_mut(), |types| out::string(&types))
}

/// For a Foundation: makes its root class the superclass of `_NSBlock`, and so of all blocks.
/// Only the first call has an effect, and returns YES.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn objc_create_block_classes_as_subclasses_of(superclass: Class) -> BOOL {
    startup::start();
    superclass.is_some_and(classes::adopt).into()
}
