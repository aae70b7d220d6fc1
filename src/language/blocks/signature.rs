//! The type encoding that clang stores with a block.

use crate::class::encoding::{Cursor, Signature};
use crate::object::block::{Block, Descriptor, HAS_HELPERS, HAS_SIGNATURE};
use std::ffi::{CStr, c_char};
use std::mem::offset_of;

/// The result's type, `@?` for the block itself, then the parameters' types.
pub fn of(block: &Block) -> Option<&CStr> {
    let layout = block.layout();
    if layout.flags & HAS_SIGNATURE == 0 {
        return None;
    }
    let has_helpers = layout.flags & HAS_HELPERS != 0;
    let offset = if has_helpers { size_of::<Descriptor>() } else { offset_of!(Descriptor, copy) };
    // SAFETY: the flag says that the descriptor goes on with null or a terminated string.
    unsafe {
        let text = layout.descriptor.byte_add(offset).cast::<*const c_char>().read();
        (!text.is_null()).then(|| CStr::from_ptr(text))
    }
}

/// The signature of the method that a block of this signature implements: `self` takes the block's
/// place, and `_cmd` that of its first parameter. Absent unless that parameter is an object.
pub fn as_method(signature: &CStr) -> Option<Vec<u8>> {
    let mut types = Signature::new(signature.into());
    let _result = types.next()?.ok()?;
    let (block, receiver) = (types.next()?.ok()?, types.next()?.ok()?);
    if !matches!(receiver.text(), [b'@' | b'#', ..]) {
        return None;
    }
    let text = signature.to_bytes();
    let at = |cursor: Cursor| cursor.as_ptr().addr() - text.as_ptr().addr();
    let pieces: [&[u8]; _] = [
        &text[..at(block.start)],
        b"@",
        &text[at(block.end)..at(receiver.start)],
        b":",
        &text[at(receiver.end)..],
    ];
    Some(pieces.concat())
}
