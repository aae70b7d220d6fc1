//! What the caches are made of. All of it may be used in a signal handler: nothing here calls
//! `malloc`, and a thread that only wants to fill a cache never waits.

mod gate;
pub mod memory;
mod table;

pub use gate::{GATE, Pass};
#[cfg(all(test, feature = "loom"))]
pub use table::Bucket;
pub use table::{Cache, CacheWords, Room};
