//! `objc/runtime.h`.

mod associations;
mod class;
pub(super) mod class_table;
mod instances;
mod ivar;
mod method;
mod selector;
