//! What the memory checks find, as plain data. The runtime fills in a [`Finding`], prints it and
//! logs it; `arcrt-check` reads the logs and writes the reports of a whole run.
#![forbid(unsafe_code)]

#[cfg(test)]
mod examples;
mod finding;
mod frame;
mod kind;
mod link;
mod listing;
pub mod log;
#[cfg(feature = "run")]
pub mod run;
pub mod spool;
mod suppressions;
mod syntax;
mod text;

pub use finding::{Event, Finding, LedgerLine, Tally, Trace, stable_hash};
pub use frame::{Frame, TailCall, is_named_own, is_own_code, is_platform, set_own_libraries};
pub use kind::{Kind, Level};
pub use link::Link;
pub use listing::Listing;
pub use suppressions::{Rule, Suppressions};
pub use syntax::{Check, Selection, parse_size};
pub use text::{Style, Text};
