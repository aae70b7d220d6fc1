//! The parts of a method's signature.

use super::encoding::{Malformed, Signature, Type, skip_offset};
use super::method_list::Method;
use super::recent::Recent;
use crate::object::abi;
use std::ffi::c_char;

/// Signatures that have been read to their ends. A method's is never freed or changed.
static WELL_FORMED: Recent<c_char> = Recent::new();

/// The result's type and then each argument's, unless any of them is malformed.
#[inline(always)]
pub fn of(method: Method) -> Result<impl Iterator<Item = &'static [u8]>, Malformed<'static>> {
    let (types, address) = (method.types(), method.types().as_ptr());
    if WELL_FORMED.hint(address.addr()).is_none_or(|seen| seen.as_ptr().cast_const() != address) {
        Signature::new(types.into()).try_for_each(|found| found.map(drop))?;
        WELL_FORMED.note(address.addr(), address);
    }
    // GCC's runtime leaves its frame offset on each.
    let keeps_offset = abi::is_gcc();
    let text = move |found: Type<'static>| {
        if keeps_offset { found.start.until(skip_offset(found.end)) } else { found.text() }
    };
    Ok(Signature::new(types.into()).map_while(move |found| Some(text(found.ok()?))))
}
