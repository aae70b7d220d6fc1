//! Key-value observing reads an object's first word and takes it for a class.
//!
//! It first passes that word to `class_respondsToSelector`. Then it gives the object methods of its
//! own, and from there on finds their superclass by following the word. That works because such an
//! object always has a raw isa; see `language::prototypes`.

use crate::object::Class;
use crate::object::isa::Isa;

/// The class in an argument that may really be a whole isa word.
#[inline(always)]
pub fn class_in(word: Class) -> Class {
    Isa::raw(word).class()
}
