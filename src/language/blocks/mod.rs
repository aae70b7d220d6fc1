//! The blocks runtime: moving blocks and their `__block` variables to the heap.
//!
//! `memory::block_count` counts a heap block's references and carries out its death.

pub mod captures;
pub mod classes;
pub mod copying;
pub mod other_runtime;
pub mod signature;
mod storage;
pub mod trampolines;
pub mod variable;
