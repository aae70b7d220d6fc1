//! Classes, stacks and evidence, each worked out once, since a large heap asks the same few questions.

use super::evidence::{Evidence, Field, Place};
use super::program::{Call, Calls, Class, Code, Collection, Ivar, Module, Program};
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

/// The answers so far. They hold while the graph's edges are being settled.
#[derive(Default)]
pub struct Answers {
    classes: Cache<Name, Rc<Class>>,
    classes_by_text: Cache<String, Rc<Class>>,
    collections: Cache<Name, Option<Collection>>,
    ivars: Cache<Field, Rc<Ivar>>,
    /// How many calls come before the taker, and the stack from there on.
    takers: Cache<RetainKey, (u32, StackId)>,
    evidence: Cache<(Place, RetainKey), Evidence>,
    closeness: Cache<(StackId, StackId), (usize, u64)>,
}

pub struct Lookup<'a> {
    pub graph: &'a Graph,
    pub program: &'a dyn Program,
    answers: Rc<Answers>,
}

impl<'a> Lookup<'a> {
    pub fn new(graph: &'a Graph, program: &'a dyn Program, answers: &Rc<Answers>) -> Self {
        Self { graph, program, answers: Rc::clone(answers) }
    }

    /// For a class that the graph may not mention.
    pub fn class_called(&self, name: &str) -> Rc<Class> {
        let classes = &self.answers.classes_by_text;
        let known = classes.borrow().get(name).cloned();
        known.unwrap_or_else(|| cached(classes, name.into(), || self.program.class(name).into()))
    }

    pub fn class_named(&self, name: Name) -> Rc<Class> {
        cached(&self.answers.classes, name, || self.class_called(self.graph.text(name)))
    }

    pub fn class(&self, id: NodeId) -> Rc<Class> {
        self.class_named(self.graph.node(id).name)
    }

    pub fn collection(&self, id: NodeId) -> Option<Collection> {
        cached(&self.answers.collections, self.graph.node(id).name, || self.class(id).collection())
    }

    pub fn ivar(&self, field: Field) -> Rc<Ivar> {
        cached(&self.answers.ivars, field, || {
            let (class, name) = (self.graph.text(field.class), self.graph.text(field.ivar));
            self.program.ivar(class, name).unwrap_or_default().into()
        })
    }

    pub fn is_of_own_class(&self, id: NodeId) -> bool {
        self.graph.node(id).kind == NodeKind::Object && self.class(id).is_own
    }

    pub fn calls(&self, stack: StackId) -> Calls<'a> {
        Calls::new(self.program, stack)
    }

    fn key(&self, id: NodeId, stack: StackId) -> RetainKey {
        (stack, self.graph.node(id).name, stack == self.graph.node(id).stack)
    }

    /// `stack` is that of the node's allocation, or of one of its retains.
    pub fn origin(&self, id: NodeId, stack: StackId) -> Origin<'a> {
        let (calls, key @ (.., is_allocation)) = (self.calls(stack), self.key(id, stack));
        let (taker, from_taker) = cached(&self.answers.takers, key, || {
            let taker = match self.graph.node(id).kind {
                NodeKind::Memory => calls.take_while(|call| call.is_helper()).count(),
                _ => find_taker(self, calls, is_allocation, &self.class(id)),
            };
            let mut outwards = calls;
            outwards.by_ref().take(taker).for_each(drop);
            (taker as u32, outwards.rest)
        });
        Origin { calls, is_allocation, taker: taker as usize, from_taker: self.calls(from_taker) }
    }

    pub fn allocation(&self, id: NodeId) -> Origin<'a> {
        self.origin(id, self.graph.node(id).stack)
    }

    /// The empty stack stands for a retain that was not recorded.
    pub fn evidence(&self, place: Place, target: NodeId, retain: StackId) -> Evidence {
        let find = || place.evidence(self, &self.origin(target, retain), &self.class(target));
        cached(&self.answers.evidence, (place, self.key(target, retain)), find)
    }

    /// Larger for stacks that share more of their outer calls, and then for those that part at
    /// calls which lie nearer to each other.
    pub fn closeness(&self, a: StackId, b: StackId) -> (usize, u64) {
        cached(&self.answers.closeness, (a, b), || {
            let [a, b] = [a, b].map(|it| Vec::from_iter(self.calls(it).map(|call| call.address)));
            let pairs = a.iter().rev().zip(b.iter().rev());
            let mut distances = pairs.map(|(a, &b)| a.abs_diff(b)).enumerate();
            distances.find(|it| it.1 > 0).map_or((0, 0), |(shared, distance)| (shared, !distance))
        })
    }
}

/// Where a reference was taken, or a block of memory allocated.
#[derive(Clone, Copy)]
pub struct Origin<'a> {
    pub calls: Calls<'a>,
    pub is_allocation: bool,
    /// The first call that does not hand the reference on to its caller. It may be past the end.
    pub taker: usize,
    /// That call and its callers.
    pub from_taker: Calls<'a>,
}

impl<'a> Origin<'a> {
    pub fn taker(mut self) -> Option<&'a Call> {
        self.from_taker.next()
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
        self.calls.zip(self.calls.skip(1)).any(|(call, caller)| loads(call) && caller.is_helper())
    }

    /// Whether it happened while a class was being set up, which is once in a process.
    pub fn is_in_class_setup(mut self) -> bool {
        self.calls.any(|call| matches!(call.selector(), Some("initialize" | "load")))
    }
}

/// Whether the selector is in a method family, by clang's rule.
pub fn is_in_family(selector: &str, family: &str) -> bool {
    let rest = selector.trim_start_matches('_').strip_prefix(family);
    rest.is_some_and(|rest| !rest.starts_with(|next: char| next.is_ascii_lowercase()))
}

fn find_taker(lookup: &Lookup, calls: Calls, is_allocation: bool, target: &Class) -> usize {
    let is_relative = |class: &String| {
        target.is_kind_of(class) || lookup.class_called(class).family() == target.family()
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
    let (mut taker, mut is_decoded) = (0, false);
    for (at, call) in calls.enumerate().filter(|(_, call)| !is_skipped(call)) {
        // The platform's functions count as part of the platform's method that called them.
        let passes = decodes(call) || hands_on(call) && !is_decoded;
        if !passes || at != taker && !call.module.is_platform() {
            break;
        }
        (taker, is_decoded) = (at + 1, is_decoded || decodes(call));
    }
    taker
}
