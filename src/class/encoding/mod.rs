//! Type encodings: the strings that `@encode` makes, and method signatures.
//!
//! Nothing here measures a string before parsing it, so a caller that walks a long encoding piece
//! by piece takes linear time. The folder uses nothing else of the runtime: the fuzzer builds it alone.

mod cursor;
mod error;
mod parser;
mod placement;
mod qualifiers;
mod signature;
#[cfg(test)]
mod tests;

pub use cursor::Cursor;
pub use error::Malformed;
pub use parser::{Member, Members, Type};
pub use qualifiers::Qualifiers;
pub use signature::{Signature, frame_size, skip_offset};
