//! Snapshots: a graph as a file that V8's tools read too. `docs/formats.md` has the format.

mod condense;
mod format;
#[cfg(feature = "queries")]
mod members;
#[cfg(feature = "queries")]
mod parts;
#[cfg(feature = "queries")]
mod read;
pub mod request;
mod v8;
pub mod whole_file;
mod write;

pub use condense::condense;
pub use format::{ENDING, Process, Snapshot, VERSION};
#[cfg(feature = "queries")]
pub use read::{ReadError, read};
pub use write::write;
