//! What the memory checks find, as plain data. The runtime fills in a [`Finding`], prints it and
//! logs it; `arcrt-check` reads the logs and writes the reports of a whole run.
#![forbid(unsafe_code)]

mod finding;
mod frame;
mod kind;
mod link;
mod suppressions;
mod syntax;
mod text;

pub use finding::{Event, Finding, LedgerLine, Tally, Trace};
pub use frame::{Frame, is_own_code};
pub use kind::{Kind, Level};
pub use link::Link;
pub use suppressions::Suppressions;
pub use syntax::{Check, Selection, parse_size};
pub use text::{Style, Text};
