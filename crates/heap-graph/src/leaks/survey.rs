//! A settled graph, with what each kind of verdict needs to know of it.

use super::buffers::{Buffers, Pointer, is_memory};
use super::components::flood;
use super::matching::Unmatched;
use super::ownership::Settled;
use super::route::{self, Step};
use crate::grouped::Grouped;
use crate::{Edge, Graph, Name, NodeId, NodeKind, Ownership};
use foldhash::HashMap;

/// A platform's leak is the user's concern once it has happened this often from one stack.
pub const REPEATS: u64 = 10;

/// From the gravest down.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Verdict {
    Error,
    Warning,
    HeldBack(Doubt),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Doubt {
    /// A pointer that is in use possibly owns it.
    PerhapsHeld,
    /// A function or a thread that is still running may have it.
    Running,
    /// It happened a few times, in `+initialize` or `+load`.
    ClassSetup,
    /// A library that is not the user's is to blame.
    Library,
    /// What keeps it may be meant to.
    BackgroundJob,
}

/// How many objects of one class, or blocks of plain memory, something keeps alive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Held {
    /// One of them.
    pub example: NodeId,
    pub count: u64,
    pub bytes: u64,
}

#[derive(Debug, Default)]
pub struct Holdings(HashMap<Name, Held>);

impl Holdings {
    pub fn add(&mut self, graph: &Graph, example: NodeId) {
        if graph.node(example).kind != NodeKind::Cell {
            self.add_all(graph, Held { example, count: 1, bytes: graph.node(example).size });
        }
    }

    pub fn add_all(&mut self, graph: &Graph, more: Held) {
        let name = graph.node(more.example).name;
        let held = self.0.entry(name).or_insert(Held { count: 0, bytes: 0, ..more });
        (held.count, held.bytes) = (held.count + more.count, held.bytes + more.bytes);
    }

    /// The most numerous first.
    pub fn list(&self) -> Vec<Held> {
        let mut list = Vec::from_iter(self.0.values().copied());
        list.sort_unstable_by_key(|held| (u64::MAX - held.count, held.example));
        list
    }
}

/// Whether it is a dead object that `NSZombieEnabled` has kept. Its count may be any.
pub fn is_zombie(graph: &Graph, id: NodeId) -> bool {
    graph.text(graph.node(id).name) == "NSZombie"
}

/// How many pointers to a node have each kind of ownership.
#[derive(Clone, Copy, Default)]
struct Owners {
    /// Proven or matched.
    sure: u32,
    likely: u32,
    possible: u32,
}

pub struct Survey<'a> {
    pub graph: &'a Graph,
    pub buffers: Buffers,
    pub unmatched: Grouped<Unmatched>,
    /// Nodes with lower serials were inherited from a parent process, which answers for them.
    first_own: u64,
    owners: Vec<Owners>,
    /// Whether a root owns the node, directly or not.
    pub is_held: Vec<bool>,
    /// The same, if every pointer that possibly owns does.
    pub may_be_held: Vec<bool>,
}

impl<'a> Survey<'a> {
    pub fn new(graph: &'a Graph, settled: Settled, first_own: u64) -> Self {
        let mut owners = vec![Owners::default(); graph.node_count()];
        for edge in graph.ids().flat_map(|id| graph.edges(id)) {
            let owners = &mut owners[edge.to.index()];
            match edge.ownership {
                Ownership::Likely => owners.likely += 1,
                Ownership::Possible => owners.possible += 1,
                ownership => owners.sure += u32::from(ownership.owns()),
            }
        }
        let (Settled { buffers, unmatched, shared }, (is_held, may_be_held)) =
            (settled, Default::default());
        let mut survey =
            Self { graph, buffers, unmatched, first_own, owners, is_held, may_be_held };
        // If five pointers share two references, and four of them are in use, then one owner is.
        let mut arrivals = HashMap::<NodeId, u32>::default();
        let mut includes_an_owner = |to| {
            let Some(&shared) = shared.get(&to) else { return false };
            let arrived = arrivals.entry(to).or_default();
            *arrived += 1;
            *arrived + shared > survey.owners[to.index()].possible
        };
        let is_held = survey.reach(|_, edge| match edge.ownership {
            Ownership::Possible => includes_an_owner(edge.to),
            ownership => ownership.owns(),
        });
        (survey.is_held, survey.may_be_held) =
            (is_held, survey.reach(|_, edge| edge.ownership.may_own()));
        survey
    }

    /// The roots, the zombies, and what was inherited and may be held by something unseen.
    pub fn sources(&self) -> impl Iterator<Item = NodeId> {
        self.graph.ids().filter(|&id| {
            self.graph.node(id).kind.is_root()
                || is_zombie(self.graph, id)
                || !self.is_own(id) && !self.is_explained(id)
        })
    }

    /// What the sources lead to, along the edges that `follows` accepts.
    pub fn reach(&self, follows: impl FnMut(NodeId, &Edge) -> bool) -> Vec<bool> {
        let mut is_reached = vec![false; self.graph.node_count()];
        flood(self.graph, &mut is_reached, self.sources(), follows, |_| {});
        is_reached
    }

    pub fn is_own(&self, id: NodeId) -> bool {
        self.graph.node(id).serial >= self.first_own
    }

    /// Whether the pointers that are proven or matched make up exactly its count.
    pub fn is_explained(&self, id: NodeId) -> bool {
        let node = self.graph.node(id);
        !node.kind.is_counted() || node.retain_count == self.owners[id.index()].sure
    }

    /// How many of its references have no proven or matched pointer.
    pub fn surplus(&self, id: NodeId) -> u32 {
        self.graph.node(id).retain_count.saturating_sub(self.owners[id.index()].sure)
    }

    /// Whether it has more references than pointers that may own it, so that it can never be freed.
    pub fn lacks_a_holder(&self, id: NodeId) -> bool {
        let Owners { likely, possible, .. } = self.owners[id.index()];
        self.surplus(id) > likely + possible
    }

    /// Whether the edge can be part of a cycle: it is proven or matched, or leads on into its
    /// holder's own memory.
    pub fn is_strong(&self, from: NodeId, edge: &Edge) -> bool {
        match is_memory(self.graph, edge.to) {
            true => {
                edge.ownership.owns() && self.buffers.holder(edge.to) == self.buffers.holder(from)
            }
            false => edge.ownership.owns() && edge.ownership != Ownership::Likely,
        }
    }

    /// Whether a component of the strong edges is a cycle, and one that this process answers for.
    pub fn is_cycle(&self, nodes: &[NodeId]) -> bool {
        let is_loop = |edge: &Edge| edge.to == nodes[0] && self.is_strong(nodes[0], edge);
        (nodes.len() > 1 || self.graph.edges(nodes[0]).iter().any(is_loop))
            && nodes
                .iter()
                .any(|&node| self.graph.node(node).kind.is_counted() && self.is_own(node))
    }

    /// The pointer as a step from the object or the root that it belongs to.
    pub fn step(&self, pointer: Pointer) -> Step {
        let way = Vec::from_iter(self.buffers.of(pointer.from).entry.into_iter().chain([pointer]));
        route::steps(self.graph, &way).next().expect("a way has a step")
    }
}
