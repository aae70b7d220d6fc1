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
    /// Whether the user answers for it. That decides who is blamed, and never who owns what.
    pub is_own: bool,
    pub code: Code,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Module {
    /// The program, or a library that came with it.
    #[default]
    Program,
    /// Foundation, libc or the like, by a number that tells it from the others.
    Platform(usize),
    /// Any other C library of the system. Some keep offsets in place of pointers.
    System { hides_pointers: bool },
}

impl Module {
    pub fn is_platform(self) -> bool {
        matches!(self, Module::Platform(_))
    }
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
    pub is_own: bool,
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
    /// The innermost call of a stack that is not empty, and the stack of its caller. No call is the
    /// runtime's.
    fn split(&self, stack: StackId) -> Option<(&Call, StackId)>;
    fn class(&self, name: &str) -> Class;
    fn ivar(&self, class: &str, name: &str) -> Option<Ivar>;
    /// Whether some thread is still inside the function.
    fn is_running(&self, call: &Call) -> bool;
    /// Whether a thread whose registers could not be read may be inside the function.
    fn may_run_unread(&self, call: &Call) -> bool;
    /// The module that defines the global variable at `address`.
    fn module_of_global(&self, address: u64) -> Module;
    /// False if only allocations were recorded.
    fn has_ledgers(&self) -> bool;
    /// Equal for calls on one line of source.
    fn line(&self, call: &Call) -> String;
    /// The object's retains that it has made up for by releasing itself.
    fn undone_retains(&self, object: &Node) -> &[StackId];
    /// Whether the memory is a dispatch source that has been cancelled.
    fn is_cancelled(&self, source: &Node) -> bool;
}

/// The calls of a stack, innermost first.
#[derive(Clone, Copy)]
pub struct Calls<'a> {
    program: &'a dyn Program,
    /// Those that are yet to come.
    pub(super) rest: StackId,
}

impl<'a> Calls<'a> {
    pub fn new(program: &'a dyn Program, stack: StackId) -> Self {
        Self { program, rest: stack }
    }
}

impl<'a> Iterator for Calls<'a> {
    type Item = &'a Call;

    fn next(&mut self) -> Option<&'a Call> {
        let (call, callers) = self.program.split(self.rest)?;
        self.rest = callers;
        Some(call)
    }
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

impl Call {
    /// A C function of the platform works for whoever called it.
    pub fn is_helper(&self) -> bool {
        self.module.is_platform() && !matches!(self.code, Code::Method { .. })
    }

    /// Whether the user can be blamed for it.
    pub fn is_users(&self) -> bool {
        self.is_own && !matches!(self.module, Module::System { .. })
    }

    pub fn selector(&self) -> Option<&str> {
        match &self.code {
            Code::Method { selector, .. } => Some(selector),
            _ => None,
        }
    }

    /// The classes that it is a method of.
    pub fn classes(&self) -> &[String] {
        match &self.code {
            Code::Method { classes, .. } => classes,
            _ => &[],
        }
    }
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
