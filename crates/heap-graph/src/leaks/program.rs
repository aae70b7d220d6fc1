//! What the search asks about the program's code, which a graph does not hold.

use crate::{Node, StackId};
use std::rc::Rc;

/// One frame of a stack.
#[derive(Clone, Debug, Default)]
pub struct Call {
    /// For the [`Program`] to recognise it by.
    pub address: u64,
    /// Equal for calls in one function.
    pub function: u64,
    pub module: Module,
    pub code: Code,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Module {
    /// The program's own code.
    #[default]
    Own,
    /// A library of the platform, by a number that tells it from the others.
    Library(usize),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Code {
    #[default]
    Function,
    /// A function that returns a reference for its caller to release, such as `NSAllocateObject`.
    Creator,
    /// Several classes may share one implementation.
    Method { classes: Rc<[String]>, selector: Rc<str> },
}

#[derive(Clone, Debug, Default)]
pub struct Class {
    /// Its own name, then its superclasses'.
    pub lineage: Vec<String>,
    pub module: Module,
    /// It overrides `retain`, so its instances' ledgers may be incomplete.
    pub may_count_itself: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Ivar {
    pub declarer: String,
    pub kind: IvarKind,
    pub has_setter: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum IvarKind {
    Object,
    /// A `void *`, in which a caller may leave a reference of its own.
    Context,
    /// A C++ object, or a structure, that is destroyed with its holder.
    Member,
    #[default]
    Other,
}

pub trait Program {
    /// Innermost first, without the runtime's frames.
    fn calls(&self, stack: StackId) -> Vec<Call>;
    fn class(&self, name: &str) -> Class;
    fn ivar(&self, class: &str, name: &str) -> Option<Ivar>;
    /// Whether some thread is still inside the function.
    fn is_running(&self, call: &Call) -> bool;
    /// Whether a thread whose registers or stack could not be read may be inside the function.
    fn may_run_unread(&self, call: &Call) -> bool;
    /// Whether the function may use the global variable at `address`.
    fn mentions(&self, call: &Call, address: u64) -> bool;
    /// Whether the global at `address` is the runtime's or Foundation's, whose memory holds no
    /// references on the program's behalf.
    fn is_foundations(&self, address: u64) -> bool;
    /// The object's retains that it has made up for by releasing itself.
    fn undone_retains(&self, object: &Node) -> &[StackId];
    /// Whether the memory is a dispatch source that has been cancelled.
    fn is_cancelled(&self, source: &Node) -> bool;
}

/// What one of Foundation's families of collections promises.
#[derive(Clone, Copy, Debug)]
pub struct Collection {
    /// Whether it retains its elements, however it was set up.
    pub always_retains: bool,
    /// How many pointers lead from it to the memory that holds its elements, at most. Memory that
    /// lies further off is an element, not a part.
    pub depth: u32,
}

impl Class {
    pub fn is_kind_of(&self, name: &str) -> bool {
        self.lineage.iter().any(|ancestor| ancestor == name)
    }

    /// Its ancestor just below the root, which the classes of a cluster share.
    pub fn family(&self) -> Option<&str> {
        self.lineage.iter().rev().nth(1).map(String::as_str)
    }

    pub fn collection(&self) -> Option<Collection> {
        let (always_retains, depth) = self.lineage.iter().find_map(|name| match name.as_str() {
            "NSArray" | "NSMutableArray" => Some((true, 1)),
            "NSSet" | "NSDictionary" | "NSOrderedSet" => Some((true, 2)),
            "NSPointerArray" => Some((false, 1)),
            "NSMapTable" | "NSHashTable" => Some((false, 2)),
            _ => None,
        })?;
        Some(Collection { always_retains, depth })
    }
}
