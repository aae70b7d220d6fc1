//! Call stacks, whole, and cheap enough to take at every retain.
//!
//! `tree` stores them, so that each is a 32-bit number. A thread keeps its last one as a `trail`, and
//! `forecast` guesses how that has changed. If it guesses wrong, `walk` steps through the new frames.

mod forecast;
mod handler;
mod registers;
mod room;
mod rules;
mod steps;
mod trail;
mod tree;
mod walk;
mod word_table;

pub use handler::has_interrupted_runtime;
pub use room::with_room;
pub use rules::{RULES, function_start};
pub use tree::{Stack, TREE};
pub use walk::{Anchor, Moment};
pub use word_table::WordTable;
