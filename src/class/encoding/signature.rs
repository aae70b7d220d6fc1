//! Method signatures: the result's type, then each argument's, each with an optional offset.

use super::{Cursor, Malformed, Type};

/// Moves past the frame offset after a type. Old compilers put a sign before it.
pub fn skip_offset(mut text: Cursor) -> Cursor {
    text.eat(b'+');
    text.eat(b'-');
    text.skip_while(|byte| byte.is_ascii_digit());
    text
}

/// The bytes that the arguments take in all, if the signature says, as a compiler's does.
pub fn frame_size(signature: Cursor) -> Option<usize> {
    let start = Type::parse_in_signature(signature).ok()?.end;
    str::from_utf8(start.until(skip_offset(start))).ok()?.parse().ok()
}

/// Yields the types in order, and ends after the first that is malformed.
pub struct Signature<'a> {
    rest: Option<Cursor<'a>>,
}

impl<'a> Signature<'a> {
    pub fn new(text: Cursor<'a>) -> Self {
        Self { rest: Some(text) }
    }
}

impl<'a> Iterator for Signature<'a> {
    type Item = Result<Type<'a>, Malformed<'a>>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let text = self.rest.take().filter(|text| text.peek() != 0)?;
        let parsed = Type::parse_in_signature(text);
        self.rest = parsed.ok().map(|found| skip_offset(found.end));
        Some(parsed)
    }
}
