//! The C spellings of the runtime's types. cbindgen prints these names, and `objc.h` defines them.
#![allow(non_camel_case_types, clippy::upper_case_acronyms)]

use crate::{class, dispatch, object};

pub type id = object::Id;
pub type Class = Option<object::Class>;
pub type SEL = Option<object::Sel>;
pub type IMP = Option<object::Imp>;
pub type BOOL = u8;
pub type Method = Option<class::method_list::Method>;
pub type Ivar = Option<class::ivars::Ivar>;
pub type objc_super = dispatch::lookup::Super;
pub type objc_slot = dispatch::slots::LegacySlot;
pub type objc_slot2 = class::method_list::MethodLayout;
