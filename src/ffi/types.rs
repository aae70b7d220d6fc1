//! The C spellings of the runtime's types. cbindgen prints these names, and `objc.h` defines them.
#![allow(non_camel_case_types, clippy::upper_case_acronyms)]

use crate::{class, dispatch, object};
use std::ffi::{c_char, c_void};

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
pub type Protocol = class::protocol::ProtocolLayout;
pub type objc_property_t = Option<class::property::Property>;
/// A block.
pub type objc_class_enumerator = *const c_void;

#[derive(Clone, Copy)]
#[repr(C)]
pub struct objc_method_description {
    pub name: SEL,
    pub types: *const c_char,
}

#[repr(C)]
pub struct objc_property_attribute_t {
    pub name: *const c_char,
    pub value: *const c_char,
}
pub type objc_tracing_hook = Option<dispatch::tracing::TracingHook>;
pub type objc_hook_getClass = Option<crate::language::loader::by_name::GetClass>;
