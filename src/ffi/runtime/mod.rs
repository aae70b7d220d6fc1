//! `objc/runtime.h`.

mod associations;
mod blocks;
mod class;
pub(super) mod class_table;
mod cxx_exceptions;
mod enumeration;
mod features;
mod images;
mod instances;
mod ivar;
mod ivar_access;
mod method;
mod method_types;
mod property;
mod protocol;
mod protocol_building;
mod prototypes;
mod selector;
