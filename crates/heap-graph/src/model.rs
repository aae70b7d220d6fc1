//! What a graph is made of.

use crate::names::Name;
use crate::stacks::StackId;

/// A node's place in its graph.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(pub u32);

impl NodeId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum RootKind {
    /// A global or static variable, named by its symbol.
    Global,
    ThreadLocal,
    /// A thread's stack and registers.
    Stack,
    /// A thread's autorelease pools.
    Pool,
    /// A class, which holds its associated objects.
    Class,
    /// Something that keeps what is registered with it, such as a dispatch source.
    Registry,
    /// In a snapshot, stands for the holder of the objects that no root owns.
    Unowned,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum NodeKind {
    Object,
    Block,
    /// The heap copy of a `__block` variable.
    Cell,
    /// Memory from `malloc` or `mmap`, such as an array's buffer.
    Memory,
    Root(RootKind),
}

impl NodeKind {
    /// Whether such a node has a retain count and a lasting identity.
    pub fn is_counted(self) -> bool {
        matches!(self, NodeKind::Object | NodeKind::Block | NodeKind::Cell)
    }

    pub fn is_root(self) -> bool {
        matches!(self, NodeKind::Root(_))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Node {
    pub kind: NodeKind,
    /// An object's class, a block's function or a root's name.
    pub name: Name,
    /// Tells a counted node from every other that its process ever made. Later ones have larger
    /// serials. 1 for plain memory that came with a fork, and otherwise 0.
    pub serial: u64,
    pub address: u64,
    /// In bytes.
    pub size: u64,
    pub retain_count: u32,
    /// Where it was allocated.
    pub stack: StackId,
}

impl Node {
    /// A node with every number 0.
    pub fn new(kind: NodeKind, name: Name) -> Node {
        Node { kind, name, serial: 0, address: 0, size: 0, retain_count: 0, stack: StackId::EMPTY }
    }
}

/// Where in its holder a pointer lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum EdgeName {
    Ivar(Name),
    /// A variable that a block has captured.
    Capture(Name),
    /// An associated object, named by its key.
    Association(Name),
    /// A place in a sequence, such as a pool.
    Index(u32),
    /// Bytes from the start of plain memory or of a root.
    Offset(u32),
    /// In a snapshot, somewhere in the plain memory that this ivar or capture leads to.
    Element(Name),
}

impl EdgeName {
    pub fn text(self) -> Option<Name> {
        match self {
            EdgeName::Ivar(name)
            | EdgeName::Capture(name)
            | EdgeName::Association(name)
            | EdgeName::Element(name) => Some(name),
            EdgeName::Index(_) | EdgeName::Offset(_) => None,
        }
    }
}

/// The evidence that a pointer keeps its target alive, from the strongest down.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ownership {
    /// It is declared strong.
    Declared,
    /// It is declared strong or was seen being stored, and its retain was made at this stack.
    Retained(StackId),
    /// Its holder's code made the retain at this stack, or its holder is a collection that retains.
    Matched(StackId),
    /// It is the best candidate for a reference that nothing else explains, or the target is plain
    /// memory.
    Likely,
    /// The target has a reference that may be this pointer's, or another's, or nobody's.
    Possible,
    /// None of the target's references can be this pointer's.
    Unknown,
    /// It is declared `weak`, `assign` or `__unsafe_unretained`.
    Never,
}

impl Ownership {
    pub fn is_proven(self) -> bool {
        matches!(self, Ownership::Declared | Ownership::Retained(_))
    }

    pub fn owns(self) -> bool {
        self.may_own() && self != Ownership::Possible
    }

    pub fn may_own(self) -> bool {
        !matches!(self, Ownership::Unknown | Ownership::Never)
    }

    /// Where its reference was taken.
    pub fn retain(self) -> Option<StackId> {
        match self {
            Ownership::Retained(stack) | Ownership::Matched(stack) => Some(stack),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Edge {
    pub to: NodeId,
    pub name: EdgeName,
    pub ownership: Ownership,
}

/// Retains of an object, made at one site, that no release has cancelled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LedgerLine {
    pub stack: StackId,
    /// Negative for releases that cancelled no retain.
    pub count: i32,
}

/// How many instances of a class the process has made and freed so far.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tally {
    pub class: Name,
    pub made: u64,
    pub freed: u64,
}

/// The live blocks of plain memory that were allocated at one stack.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Allocations {
    pub stack: StackId,
    pub count: u64,
    pub size: u64,
}

// Ten million nodes with two edges each must fit in a gigabyte.
const _: () = assert!(size_of::<Node>() == 40 && size_of::<Edge>() == 20);
