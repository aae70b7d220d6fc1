//! The heap as a whole: as a graph, for leaks and snapshots, and as a census.

pub mod census;
pub mod graph;
pub mod snapshot;
