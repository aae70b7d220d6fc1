//! Call stacks as a tree, so that stacks with the same callers share them.

use crate::IndexSet;
use crate::names::Name;

/// A stack's number. A producer may use numbers of its own while it builds and searches a graph,
/// and pay for function names only if it wants a snapshot: see [`crate::Graph::map_stacks`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StackId(pub u32);

impl StackId {
    /// The stack with no frames.
    pub const EMPTY: StackId = StackId(0);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Frame {
    pub function: Name,
    /// The source file or, without debug information, the library.
    pub file: Name,
    /// 0 if unknown.
    pub line: u32,
    /// Whether this is the program's own code, and not a library's.
    pub is_own: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Stacks {
    /// Stack `n` is entry `n - 1`: its callers, which come before it, and its innermost frame.
    calls: IndexSet<(StackId, Frame)>,
}

impl Stacks {
    /// The stack in which `callers` have called `frame`.
    pub fn push(&mut self, callers: StackId, frame: Frame) -> StackId {
        StackId(self.calls.insert_full((callers, frame)).0 as u32 + 1)
    }

    /// The callers of a stack's innermost frame, and that frame.
    pub fn split(&self, stack: StackId) -> Option<(StackId, Frame)> {
        self.calls.get_index((stack.0 as usize).checked_sub(1)?).copied()
    }

    /// Each stack but the empty one, split, in the order of their numbers.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (StackId, Frame)> {
        self.calls.iter().copied()
    }

    /// Innermost first.
    pub fn frames(&self, stack: StackId) -> impl Iterator<Item = Frame> {
        std::iter::successors(self.split(stack), |&(callers, _)| self.split(callers))
            .map(|(_, frame)| frame)
    }
}
