//! An object's retains and releases over its whole life, summed by site.
//!
//! `lines` keeps the sums, and cancels only what certainly belongs together. `bookkeeper` pairs off
//! the rest when someone asks. An autorelease counts as a release by the code that asked for it, so
//! the lines add up to the retain count, less the releases that pools still owe.

mod bookkeeper;
mod lines;
#[cfg(test)]
mod tests;

pub use bookkeeper::Bookkeeper;
pub use lines::{Ledger, Line};
