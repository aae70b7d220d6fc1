//! Classes, stacks and evidence, each worked out once, since a large heap asks the same few questions.

use super::evidence::{Evidence, Place};
use super::program::{Call, Class, Code, Module, Program};
use crate::{Graph, Name, NodeId, NodeKind, StackId};
use foldhash::HashMap;
use std::cell::RefCell;
use std::hash::Hash;
use std::rc::Rc;

/// The methods of a coder that leave their caller a reference, in a variable that it has passed.
pub const DECODERS: [&str; 3] =
    ["decodeValueOfObjCType:at:", "decodeValuesOfObjCTypes:", "decodeArrayOfObjCType:count:at:"];

type Cache<Key, Value> = RefCell<HashMap<Key, Value>>;

fn cached<K: Hash + Eq, V: Clone>(cache: &Cache<K, V>, key: K, find: impl FnOnce() -> V) -> V {
    cache.borrow_mut().entry(key).or_insert_with(find).clone()
}

/// A stack, the class that it retained, and whether that was its allocation.
type RetainKey = (StackId, Name, bool);

pub struct Lookup<'a> {
    pub graph: &'a Graph,
    pub program: &'a dyn Program,
    classes: Cache<Name, Rc<Class>>,
    origins: Cache<RetainKey, Rc<Origin>>,
    evidence: Cache<(Place, RetainKey), Evidence>,
}

impl<'a> Lookup<'a> {
    pub fn new(graph: &'a Graph, program: &'a dyn Program) -> Self {
        let (classes, origins, evidence) = Default::default();
        Self { graph, program, classes, origins, evidence }
    }

    pub fn class_named(&self, name: Name) -> Rc<Class> {
        cached(&self.classes, name, || self.program.class(self.graph.text(name)).into())
    }

    pub fn class(&self, id: NodeId) -> Rc<Class> {
        self.class_named(self.graph.node(id).name)
    }

    pub fn is_of_own_class(&self, id: NodeId) -> bool {
        self.graph.node(id).kind == NodeKind::Object && self.class(id).is_own
    }

    fn key(&self, id: NodeId, stack: StackId) -> RetainKey {
        (stack, self.graph.node(id).name, stack == self.graph.node(id).stack)
    }

    /// `stack` is that of the node's allocation, or of one of its retains.
    pub fn origin(&self, id: NodeId, stack: StackId) -> Rc<Origin> {
        let key @ (.., is_allocation) = self.key(id, stack);
        cached(&self.origins, key, || {
            let calls = self.program.calls(stack);
            let taker = match self.graph.node(id).kind {
                NodeKind::Memory => calls.iter().take_while(|call| call.is_helper()).count(),
                _ => find_taker(self.program, &calls, is_allocation, &self.class(id)),
            };
            Rc::new(Origin { calls, is_allocation, taker })
        })
    }

    pub fn allocation(&self, id: NodeId) -> Rc<Origin> {
        self.origin(id, self.graph.node(id).stack)
    }

    /// The empty stack stands for a retain that was not recorded.
    pub fn evidence(&self, place: Place, target: NodeId, retain: StackId) -> Evidence {
        let find = || place.evidence(self, &self.origin(target, retain), &self.class(target));
        cached(&self.evidence, (place, self.key(target, retain)), find)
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

    pub fn is_own(&self) -> bool {
        self.taker().is_some_and(Call::is_users)
    }

    /// Whether `NSApplicationMain` was loading the objects that live as long as the application.
    pub fn is_in_main_nib(&self) -> bool {
        let loads = |call: &Call| call.selector().is_some_and(|it| it.starts_with("loadNibNamed:"));
        self.calls.windows(2).any(|pair| loads(&pair[0]) && pair[1].is_helper())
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
    // A coder leaves the reference in its caller's variable, whatever that caller returns.
    let decodes = |call: &Call| call.selector().is_some_and(|it| DECODERS.contains(&it));
    let mut taker = 0;
    // The platform's functions count as part of the platform's method that called them.
    while let Some(next) = (taker..calls.len()).find(|&index| !is_skipped(&calls[index]))
        && (decodes(&calls[next]) || hands_on(&calls[next]) && !calls[..taker].iter().any(decodes))
        && (next == taker || calls[next].module.is_platform())
    {
        taker = next + 1;
    }
    taker
}
