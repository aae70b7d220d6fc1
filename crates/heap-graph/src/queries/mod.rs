//! Questions about a snapshot's graph. Only edges that own count as holding a node.

mod diff;
mod memory;
mod retained;
mod routes;
mod sites;
mod top;
mod why;

pub use diff::{ClassChange, Origin, diff};
pub use memory::{MemoryRow, memory_by_site, memory_growth};
pub use retained::Retained;
pub use routes::{Holder, RouteId, Routes, Step};
pub use sites::Sites;
pub use top::{Row, by_class, by_site};
pub use why::{Answer, Group, why};
