use crate::ffi::types::{BOOL, id};
use crate::language::blocks::copying;
use crate::memory::variable::Variable;
use crate::memory::{count, root, strong};
use crate::object::block::Block;

/// Adds a reference, and returns its argument. Nil and tagged pointers are left alone.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn objc_retain(value: id) -> id {
    count::retain(value)
}

/// Gives up a reference. The last release sends `dealloc`, on this thread.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn objc_release(value: id) {
    count::release(value);
}

/// Declared by hand as `void`, as the ARC specification has it. libobjc2's returns the value.
/// cbindgen:ignore
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn objc_storeStrong(variable: *mut id, value: id) -> id {
    // SAFETY: the caller passes a variable.
    strong::store(unsafe { Variable::from_pointer(variable) }, value)
}

/// Whether the value is an object with exactly one reference.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn objc_isUniquelyReferenced(value: id) -> bool {
    value.object().is_some_and(count::is_uniquely_referenced)
}

/// A root class's `-retain`: it ignores overrides.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn objc_retain_fast_np(value: id) -> id {
    value.object().map_or(value, root::retain)
}

/// A root class's `-release`: it ignores overrides.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn objc_release_fast_np(value: id) {
    if let Some(object) = value.object() {
        root::release(object);
    }
}

/// Like objc_release_fast_np(), but after the last release it returns YES instead of sending
/// `dealloc`.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn objc_release_fast_no_destroy_np(value: id) -> BOOL {
    value.object().is_some_and(root::release_was_last).into()
}

/// A root class's `-retainCount`: 0 for nil and during `dealloc`, SIZE_MAX for what never dies.
#[unsafe(no_mangle)]
pub extern "C" fn object_getRetainCount_np(value: id) -> usize {
    match value.object() {
        Some(object) if root::is_deallocating(object) => 0,
        Some(object) => root::retain_count(object),
        None if value.is_nil() => 0,
        None => usize::MAX,
    }
}

/// `Block_copy`, as ARC calls it.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn objc_retainBlock(block: id) -> id {
    // SAFETY: the program passes nil or a block.
    unsafe { Block::from_pointer(block.as_ptr()) }
        .map_or(block, |it| copying::copy(it).object().id())
}
