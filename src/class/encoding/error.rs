//! Why an encoding was refused, and the words for it.

use super::Cursor;
use super::parser::MAX_DEPTH;
use std::fmt;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Cause {
    Expected(&'static str),
    TooDeep,
    TooLarge,
    UnknownSize,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Malformed<'a> {
    pub cause: Cause,
    pub at: Cursor<'a>,
}

impl<'a> Malformed<'a> {
    /// A sentence about the fault in `encoding`, which quotes only the start of a long one.
    pub fn within(self, encoding: Cursor<'a>) -> impl fmt::Display {
        Explanation { fault: self, encoding }
    }
}

struct Explanation<'a> {
    fault: Malformed<'a>,
    encoding: Cursor<'a>,
}

impl fmt::Display for Explanation<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        const QUOTED_BYTES: usize = 80;
        let Malformed { cause, at } = self.fault;
        let mut end = self.encoding;
        for _ in 0..QUOTED_BYTES {
            end.take();
        }
        let quoted = self.encoding.until(end).escape_ascii();
        let more = if end.peek() == 0 { "" } else { "..." };
        let offset = self.encoding.until(at).len();
        write!(out, "invalid type encoding \"{quoted}{more}\" at offset {offset}: ")?;
        match (cause, at.peek()) {
            (Cause::Expected(what), 0) => write!(out, "it ends where {what} should be"),
            (Cause::Expected(what), byte) => {
                write!(out, "'{}' stands where {what} should be", byte.escape_ascii())
            }
            (Cause::TooDeep, _) => write!(out, "nesting exceeds the limit of {MAX_DEPTH} levels"),
            (Cause::TooLarge, _) => out.write_str("the type is too large"),
            (Cause::UnknownSize, _) => out.write_str(
                "the size is unknown, because clang does not encode vectors, _Float16 or __float128",
            ),
        }
    }
}
