//! What the program has asked of the system: blocks, mappings, threads and children.

pub mod clone;
pub mod cpu;
pub mod images;
pub mod ranges;
pub mod settings;
pub mod space;
pub mod stop;
pub mod thread;
pub mod threads;
