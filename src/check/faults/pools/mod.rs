//! Faults in the use of autorelease pools.

mod growth;
mod missing;

pub use growth::{LARGE_POOLS, note_addition, note_removal, report_open_pools};
pub use missing::{note_allocation, report_missing};
