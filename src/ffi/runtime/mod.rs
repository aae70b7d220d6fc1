//! `objc/runtime.h`.

mod associations;
mod instances;
