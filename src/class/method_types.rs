//! The parts of a method's signature.

use super::encoding::{Malformed, Signature, Type, skip_offset};
use super::method_list::Method;
use crate::object::abi;

/// The result's type and then each argument's, unless any of them is malformed.
pub fn of(method: Method) -> Result<impl Iterator<Item = &'static [u8]>, Malformed<'static>> {
    let types = method.types();
    Signature::new(types.into()).try_for_each(|found| found.map(drop))?;
    // GCC's runtime leaves its frame offset on each.
    let keeps_offset = abi::is_gcc();
    let text = move |found: Type<'static>| {
        if keeps_offset { found.start.until(skip_offset(found.end)) } else { found.text() }
    };
    Ok(Signature::new(types.into()).map_while(move |found| Some(text(found.ok()?))))
}
