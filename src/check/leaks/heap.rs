//! The living objects, and the references that they own, as a graph.

use super::collections;
use super::graph::{Edge, Graph, Node};
use super::ownership::{Field, Judge};
use crate::check::introspect::{KnownClasses, words};
use crate::check::stack::Stack;
use crate::check::{captures, records};
use crate::language::blocks::variable::{self, ObjectCell};
use crate::memory::{associations, root};
use crate::object::block::{Block, BlockLayout, HAS_HELPERS};
use crate::object::{Class, ClassFlags, Object};
use crate::sys::table::{Map, new_map};
use std::fs::File;
use std::os::unix::fs::FileExt;

const WORD: usize = size_of::<usize>();

/// How one object holds another.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Via {
    Field {
        offset: usize,
    },
    /// The block's code tells one literal from another.
    Capture {
        code: usize,
    },
    /// A block's `__block` variable, which is a node of its own since blocks can share it.
    Variable,
    Element,
    Association,
}

pub type Label = (Class, Via);

#[derive(Clone, Copy)]
pub struct Holder {
    object: Object,
    class: Class,
    size: usize,
    pub serial: u64,
    pub allocation: Stack,
}

pub struct Heap {
    /// For each node. A `__block` variable has its first block's.
    pub holders: Vec<Holder>,
    pub counts: Vec<usize>,
    pub graph: Graph<Label>,
}

struct Survey {
    holders: Vec<Holder>,
    counts: Vec<usize>,
    edges: Vec<Edge<Label>>,
    nodes: Map<usize, Node>,
    variables: Map<usize, Node>,
    judge: Judge,
    /// For reading through a captured word that may be no pointer at all.
    memory: Option<File>,
}

/// No other thread may be running.
pub fn survey() -> Heap {
    let (classes, mut holders) = (KnownClasses::now(), Vec::new());
    records::for_each(|object, record| {
        let (size, serial, allocation) =
            (record.size(), record.serial(), record.allocation().stack());
        holders.extend(classes.of(object).map(|class| Holder {
            object,
            class,
            size,
            serial,
            allocation,
        }));
    });
    holders.retain(|holder| !root::is_deallocating(holder.object));
    // Paths begin at their lowest node, which should be an object of the user's.
    let is_plumbing = |class: Class| {
        class.has(ClassFlags::HEAP_BLOCK) || collections::enumerators(class).is_some()
    };
    holders.sort_by_cached_key(|holder| (is_plumbing(holder.class), holder.serial));
    let mut survey = Survey {
        counts: holders.iter().map(|holder| root::retain_count(holder.object)).collect(),
        holders,
        edges: Vec::new(),
        nodes: new_map(),
        variables: new_map(),
        judge: Judge::default(),
        memory: File::open("/proc/self/mem").ok(),
    };
    survey.nodes.extend(survey.holders.iter().map(|holder| holder.object.address()).zip(0..));
    (0..survey.holders.len()).for_each(|node| survey.follow(node));
    let Survey { holders, counts, edges, .. } = survey;
    Heap { graph: Graph::new(holders.len(), edges), holders, counts }
}

impl Survey {
    fn link(&mut self, from: Node, address: usize, via: Via) {
        let label = (self.holders[from].class, via);
        self.edges.extend(self.nodes.get(&address).map(|&to| Edge { from, to, label }));
    }

    fn follow(&mut self, node: Node) {
        let Holder { object, class, .. } = self.holders[node];
        if let Some(block) = Block::on_heap(object) {
            self.follow_captures(node, block);
        } else if let Some(enumerators) = collections::enumerators(class) {
            let link = |element| self.link(node, element, Via::Element);
            // SAFETY: it is alive, and nothing here releases it.
            unsafe { collections::for_each_element(object, enumerators, link) };
        } else {
            self.follow_fields(node);
        }
        for (_, association) in associations::list(object.id()) {
            if association.policy.owns_value() {
                self.link(node, association.value.bits(), Via::Association);
            }
        }
    }

    fn follow_fields(&mut self, node: Node) {
        let Holder { object, class, size, .. } = self.holders[node];
        // SAFETY: that is the size that was allocated.
        for (offset, value) in unsafe { words(object, WORD..size) } {
            let Some(target) = self.nodes.get(&value).map(|&target| self.holders[target]) else {
                continue;
            };
            let is_owned = match self.judge.field(class, offset) {
                Field::Owns => true,
                Field::OwnsNothing => false,
                Field::Unknown { declarer } => {
                    records::with(target.object, |record| record.ledger()).is_some_and(|ledger| {
                        self.judge.has_taken(object.address() + offset, declarer, ledger)
                    })
                }
            };
            if is_owned {
                self.link(node, value, Via::Field { offset });
            }
        }
    }

    fn follow_captures(&mut self, node: Node, block: Block) {
        if block.layout().flags & HAS_HELPERS == 0 {
            return;
        }
        let via = Via::Capture { code: block.layout().invoke.addr() };
        let owned = captures::owned(block);
        // Its own word for its size is in the image that made it, which may have been closed.
        let size = self.holders[node].size;
        // SAFETY: that is the size that was allocated.
        let captures = unsafe { words(block.object(), size_of::<BlockLayout>()..size) };
        for ((_, value), index) in captures.zip(0..) {
            if owned.contains(index) {
                self.link(node, value, via);
            } else if let Some(to) = self.variable_at(value, node) {
                self.edges.push(Edge { from: node, to, label: (self.holders[node].class, via) });
            }
        }
    }

    /// The node of the `__block` variable at `address`, if there is one that owns an object.
    fn variable_at(&mut self, address: usize, block: Node) -> Option<Node> {
        if let Some(&node) = self.variables.get(&address) {
            return Some(node);
        }
        let mut bytes = [0; size_of::<ObjectCell>()];
        self.memory.as_ref()?.read_exact_at(&mut bytes, address as u64).ok()?;
        let words = std::array::from_fn(|index| usize::from_ne_bytes(bytes.as_chunks().0[index]));
        let (count, value) = variable::strong_contents(address, words)?;
        let node = self.holders.len();
        self.variables.insert(address, node);
        self.holders.push(self.holders[block]);
        self.counts.push(count);
        self.link(node, value, Via::Variable);
        Some(node)
    }
}
