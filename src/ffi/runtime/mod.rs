//! `objc/runtime.h`.

mod associations;
mod blocks;
mod class;
pub(super) mod class_table;
mod cxx_exceptions;
mod instances;
mod ivar;
mod method;
mod selector;
