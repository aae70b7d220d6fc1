//! One module for each check.

pub mod blocks;
pub mod crashes;
pub mod leaks;
pub mod pools;
pub mod quarantine;
pub mod races;
pub mod stack_blocks;
pub mod zombies;
