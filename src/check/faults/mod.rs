//! One module for each check.

pub mod leaks;
pub mod pools;
pub mod races;
pub mod stack_blocks;
pub mod zombies;
