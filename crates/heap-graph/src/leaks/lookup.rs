//! Classes and stacks, each read from the [`Program`] only once.

use super::program::{Call, Class, Code, Module, Program};
use crate::{Graph, Name, Node, NodeId, NodeKind, StackId};
use foldhash::HashMap;
use std::rc::Rc;

pub struct Lookup<'a> {
    pub program: &'a dyn Program,
    classes: HashMap<Name, Rc<Class>>,
    origins: HashMap<(StackId, Name, bool), Rc<Origin>>,
}

impl<'a> Lookup<'a> {
    pub fn new(program: &'a dyn Program) -> Self {
        Self { program, classes: HashMap::default(), origins: HashMap::default() }
    }

    pub fn class(&mut self, graph: &Graph, name: Name) -> Rc<Class> {
        let read = || self.program.class(graph.text(name)).into();
        self.classes.entry(name).or_insert_with(read).clone()
    }

    pub fn is_of_own_class(&mut self, graph: &Graph, id: NodeId) -> bool {
        let node = graph.node(id);
        node.kind == NodeKind::Object && self.class(graph, node.name).is_own
    }

    /// `stack` is that of the target's allocation, or of one of its retains.
    pub fn origin(&mut self, graph: &Graph, target: &Node, stack: StackId) -> Rc<Origin> {
        let is_allocation = stack == target.stack;
        let key = (stack, target.name, is_allocation);
        if let Some(known) = self.origins.get(&key) {
            return known.clone();
        }
        let calls = self.program.calls(stack);
        let taker = match target.kind {
            NodeKind::Memory => calls.iter().take_while(|call| call.is_helper()).count(),
            _ => find_taker(self.program, &calls, is_allocation, &self.class(graph, target.name)),
        };
        let origin = Rc::new(Origin { calls, is_allocation, taker });
        self.origins.insert(key, origin.clone());
        origin
    }
}

/// Where a reference was taken, or a block of memory allocated.
#[derive(Debug)]
pub struct Origin {
    /// Innermost first.
    pub calls: Vec<Call>,
    pub is_allocation: bool,
    /// The first call that does not hand the reference on to its caller. It may be past the end.
    pub taker: usize,
}

impl Origin {
    pub fn taker(&self) -> Option<&Call> {
        self.calls.get(self.taker)
    }

    pub fn module(&self) -> Option<Module> {
        Some(self.taker()?.module)
    }

    /// Whether it happened while a class was being set up, which is once in a process.
    pub fn is_in_class_setup(&self) -> bool {
        self.calls.iter().any(|call| matches!(call.selector(), Some("initialize" | "load")))
    }
}

/// Whether the selector is in a method family, by clang's rule.
pub fn is_in_family(selector: &str, family: &str) -> bool {
    let rest = selector.trim_start_matches('_').strip_prefix(family);
    rest.is_some_and(|rest| !rest.starts_with(|next: char| next.is_ascii_lowercase()))
}

fn find_taker(program: &dyn Program, calls: &[Call], is_allocation: bool, target: &Class) -> usize {
    let is_relative = |class: &String| {
        target.is_kind_of(class) || program.class(class).family() == target.family()
    };
    // A placeholder's initialiser returns an object of another class of its cluster.
    let returns_target = |class: &String| {
        target.is_kind_of(class) || class.contains("Placeholder") && is_relative(class)
    };
    let hands_on = |call: &Call| match call.selector() {
        None => call.code == Code::Creator,
        Some("retain") => true,
        // A copy is of its original's family. Anything else was made for the copy's ivars.
        Some("copyWithZone:" | "mutableCopyWithZone:") => {
            target.lineage.is_empty() || call.classes().iter().any(is_relative)
        }
        Some(selector) if is_in_family(selector, "init") => {
            is_allocation && call.classes().iter().any(returns_target)
        }
        Some(selector) => {
            ["alloc", "new", "copy", "mutableCopy"].iter().any(|it| is_in_family(selector, it))
        }
    };
    let is_skipped = |call: &Call| call.is_helper() && call.code != Code::Creator;
    let mut taker = 0;
    // The platform's functions count as part of the platform's method that called them.
    while let Some(next) = (taker..calls.len()).find(|&index| !is_skipped(&calls[index]))
        && hands_on(&calls[next])
        && (next == taker || calls[next].module.is_platform())
    {
        taker = next + 1;
    }
    taker
}
