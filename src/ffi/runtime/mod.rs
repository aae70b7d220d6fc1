//! `objc/runtime.h`.

mod associations;
mod blocks;
mod class;
mod cxx_exceptions;
pub(super) mod class_table;
mod instances;
mod ivar;
mod method;
mod selector;
