//! A program's heap as plain data: objects, the pointers between them, and the roots that hold them.
//!
//! The runtime fills a [`Builder`]. Everything else here only reads the [`Graph`] that it makes.

#![forbid(unsafe_code)]

mod builder;
mod dominators;
mod graph;
mod grouped;
pub mod leaks;
mod model;
mod names;
mod paths;
#[cfg(feature = "queries")]
pub mod queries;
pub mod snapshot;
mod stacks;

pub use builder::Builder;
pub use graph::Graph;
pub use model::{
    Allocations, Edge, EdgeName, LedgerLine, Node, NodeId, NodeKind, Ownership, RootKind, Tally,
};
pub use names::{Name, Names};
pub use stacks::{Frame, StackId, Stacks};

/// They keep the order in which their keys came, so that results do not depend on the hash.
type IndexMap<Key, Value> = indexmap::IndexMap<Key, Value, foldhash::fast::RandomState>;
type IndexSet<Key> = indexmap::IndexSet<Key, foldhash::fast::RandomState>;
