//! What a snapshot holds, and the numbers that stand for it in a file. Stored files depend on every
//! number here.

use crate::graph::Graph;
use crate::model::{EdgeName, NodeId, NodeKind, Ownership, RootKind};
use crate::names::Name;
use std::collections::BTreeMap;

pub const VERSION: u64 = 2;

/// A file ends with these bytes, and has them nowhere else.
pub const ENDING: &[u8] = b"\n]}\n";

#[derive(Clone, Debug, PartialEq)]
pub struct Snapshot {
    pub process: Process,
    /// As [`super::condense`] leaves it.
    pub graph: Graph,
    /// The start of each string and data object, if that was asked for.
    pub contents: BTreeMap<NodeId, Name>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Process {
    pub program: String,
    pub pid: u32,
    /// When the checks started, in microseconds since 1970. With `pid` it names one run.
    pub started: u64,
    /// When the snapshot was taken, in microseconds since `started`.
    pub age: u64,
    /// Whether retains and releases were being recorded.
    pub has_ledgers: bool,
}

/// A kind's number is its place here.
pub const NODE_KINDS: [NodeKind; 11] = [
    NodeKind::Object,
    NodeKind::Block,
    NodeKind::Cell,
    NodeKind::Memory,
    NodeKind::Root(RootKind::Global),
    NodeKind::Root(RootKind::ThreadLocal),
    NodeKind::Root(RootKind::Stack),
    NodeKind::Root(RootKind::Pool),
    NodeKind::Root(RootKind::Class),
    NodeKind::Root(RootKind::Registry),
    NodeKind::Root(RootKind::Unowned),
];

pub fn encode_kind(kind: NodeKind) -> u64 {
    NODE_KINDS.iter().position(|&listed| listed == kind).expect("every kind is listed") as u64
}

pub fn encode_edge_name(name: EdgeName) -> [u32; 2] {
    match name {
        EdgeName::Ivar(name) => [0, name.0],
        EdgeName::Capture(name) => [1, name.0],
        EdgeName::Association(name) => [2, name.0],
        EdgeName::Element(name) => [3, name.0],
        EdgeName::Index(index) => [4, index],
        EdgeName::Offset(offset) => [5, offset],
    }
}

pub fn encode_ownership(ownership: Ownership) -> [u32; 2] {
    match ownership {
        Ownership::Declared => [0, 0],
        Ownership::Retained(stack) => [1, stack.0],
        Ownership::Likely => [2, 0],
        Ownership::Unknown => [3, 0],
        Ownership::Never => [4, 0],
        Ownership::Matched(stack) => [5, stack.0],
        Ownership::Possible => [6, 0],
    }
}

#[cfg(feature = "queries")]
pub fn decode_edge_name(kind: u32, value: u32) -> Option<EdgeName> {
    Some(match kind {
        0 => EdgeName::Ivar(Name(value)),
        1 => EdgeName::Capture(Name(value)),
        2 => EdgeName::Association(Name(value)),
        3 => EdgeName::Element(Name(value)),
        4 => EdgeName::Index(value),
        5 => EdgeName::Offset(value),
        _ => return None,
    })
}

#[cfg(feature = "queries")]
pub fn decode_ownership(kind: u32, stack: crate::StackId) -> Option<Ownership> {
    use Ownership::*;
    [Declared, Retained(stack), Likely, Unknown, Never, Matched(stack), Possible]
        .get(kind as usize)
        .copied()
}
