//! A whole run: what its processes logged, and the reports that are made from that.

mod bugs;
mod document;
mod graph;
mod json;
mod junit;
mod log_reader;
mod rules;
mod sarif;
mod spelling;
mod summary;
#[cfg(test)]
mod tests;
mod whole;

pub use json::Ending;
pub use log_reader::LogReader;
pub use summary::Manner;
pub use whole::{Process, Run, Sighting, Unchecked};
