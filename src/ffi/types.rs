//! The C spellings of the runtime's types. cbindgen prints these names, and `objc.h` defines them.
#![allow(non_camel_case_types, clippy::upper_case_acronyms)]

use crate::object;

pub type id = object::Id;
pub type Class = Option<object::Class>;
pub type SEL = Option<object::Sel>;
pub type IMP = Option<object::Imp>;
pub type BOOL = u8;
