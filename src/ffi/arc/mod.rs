//! `objc/objc-arc.h`.

mod counting;
mod pools;
mod return_values;
mod weak;
