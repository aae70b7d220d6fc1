//! Base keeps a block with `[block retain]`, and has given blocks a `-retain` that copies them off
//! the stack. For the 2.2 ABI clang turns that message into `objc_retain`, which never copies.

use crate::language::blocks::{classes, copying};
use crate::memory::count;
use crate::object::Id;
use crate::object::block::Block;
use crate::sys::image::Image;

pub(super) fn adapt_to(base: &Image) {
    // SAFETY: it differs only in what it returns for a stack block, which is what Base expects.
    unsafe { base.rebind("objc_retain", None, retain_or_copy as *const ()) };
}

extern "C-unwind" fn retain_or_copy(value: Id) -> Id {
    match value.object() {
        Some(object) if object.isa().load().bits() == classes::stack().address() => {
            // SAFETY: its class says that it is a block.
            copying::copy(unsafe { Block::from_object(object) }).object().id()
        }
        _ => count::retain(value),
    }
}
