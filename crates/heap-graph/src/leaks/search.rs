//! A settled graph, with what each kind of verdict needs to know of it.

use super::buffers::{Buffers, Pointer, is_memory};
use super::components::flood;
use super::lookup::Lookup;
use super::matching::Retain;
use super::ownership::{self, Settled};
use super::program::Program;
use super::route::{self, Step};
use crate::grouped::Grouped;
use crate::{Edge, Graph, Name, NodeId, NodeKind, Ownership};
use foldhash::HashMap;
use std::collections::BTreeMap;

/// A platform's leak is the user's concern once it has happened this often from one stack.
pub const REPEATS: u64 = 10;

const ZOMBIE: &str = "NSZombie";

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
    /// It happened in `+initialize` or `+load`.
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
pub struct Holdings(BTreeMap<Name, Held>);

impl Holdings {
    pub(super) fn add(&mut self, graph: &Graph, example: NodeId, count: u64, bytes: u64) {
        if graph.node(example).kind != NodeKind::Cell {
            let held = self.0.entry(graph.node(example).name).or_insert(Held {
                example,
                count: 0,
                bytes: 0,
            });
            (held.count, held.bytes) = (held.count + count, held.bytes + bytes);
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &Held> {
        self.0.values()
    }
}

/// Whether it is a dead object that `NSZombieEnabled` has kept. Its count may be any.
pub fn is_zombie(graph: &Graph, id: NodeId) -> bool {
    graph.text(graph.node(id).name) == ZOMBIE
}

pub struct Search<'a> {
    pub graph: &'a Graph,
    pub(super) lookup: Lookup<'a>,
    pub(super) buffers: Buffers,
    pub(super) unmatched: Grouped<Retain>,
    first_own: u64,
    /// See `owners`. Few pointers are doubtful, so most of that array's pages are never written.
    sure_owners: Vec<u32>,
    doubtful_owners: Vec<[u32; 2]>,
    /// The roots, the zombies, and what was inherited and may be held by something unseen.
    pub(super) sources: Vec<NodeId>,
    /// Whether a root other than a pool owns the node, directly or not.
    pub(super) is_held: Vec<bool>,
    /// The same, if every pointer that possibly owns does.
    pub(super) may_be_held: Vec<bool>,
}

impl<'a> Search<'a> {
    /// Settles the graph. Nodes with serials below `first_own` are a parent process's.
    pub fn new(graph: &'a mut Graph, program: &'a dyn Program, first_own: u64) -> Self {
        let Settled { answers, buffers, unmatched, shared } = ownership::settle(graph, program);
        let (mut sure_owners, mut doubtful_owners) =
            (vec![0; graph.node_count()], vec![[0; 2]; graph.node_count()]);
        for edge in &graph.edges.items {
            match edge.ownership {
                Ownership::Unknown | Ownership::Never => {}
                Ownership::Likely => doubtful_owners[edge.to.index()][0] += 1,
                Ownership::Possible => doubtful_owners[edge.to.index()][1] += 1,
                _ => sure_owners[edge.to.index()] += 1,
            }
        }
        let lookup = Lookup::new(graph, program, &answers);
        let (sources, is_held, may_be_held) = Default::default();
        let mut search = Self {
            graph,
            lookup,
            buffers,
            unmatched,
            first_own,
            sure_owners,
            doubtful_owners,
            sources,
            is_held,
            may_be_held,
        };
        let zombie = graph.names.find(ZOMBIE);
        search.sources = Vec::from_iter(graph.ids().filter(|&id| {
            graph.node(id).kind.is_root()
                || Some(graph.node(id).name) == zombie
                || !search.is_own(id) && !search.is_explained(id)
        }));
        // If five pointers share two references, and four of them are in use, then one owner is.
        let mut covered: HashMap<NodeId, u32> = shared;
        search.is_held = search.reach_beyond_pools(|_, edge| match covered.get_mut(&edge.to) {
            Some(covered) if edge.ownership == Ownership::Possible => {
                *covered += 1;
                *covered > search.owners(edge.to)[2]
            }
            _ => edge.ownership.owns(),
        });
        search.may_be_held =
            search.reach_further(|from, edge| edge.ownership.may_own() && !graph.is_pool(from));
        search
    }

    /// What the sources lead to along the edges that `follows` accepts, once the pools have been
    /// drained. An application quits with a list of all its windows in a pool, the leaked ones too.
    pub(super) fn reach_beyond_pools(
        &self,
        mut follows: impl FnMut(NodeId, &Edge) -> bool,
    ) -> Vec<bool> {
        let mut is_reached = vec![false; self.graph.node_count()];
        let follows = |from, edge: &Edge| !self.graph.is_pool(from) && follows(from, edge);
        flood(self.graph, &mut is_reached, self.sources.iter().copied(), follows, |_| {});
        is_reached
    }

    /// What is held, and what that leads to. Most of a heap is held, and is read here in its order.
    pub(super) fn reach_further(&self, follows: impl Fn(NodeId, &Edge) -> bool) -> Vec<bool> {
        let (graph, mut is_reached) = (self.graph, self.is_held.clone());
        for from in graph.ids().filter(|id| self.is_held[id.index()]) {
            for edge in graph.edges(from) {
                if !is_reached[edge.to.index()] && follows(from, edge) {
                    flood(graph, &mut is_reached, [edge.to].into_iter(), &follows, |_| {});
                }
            }
        }
        is_reached
    }

    /// How many pointers to it are proven or matched, how many likely, and how many possible.
    pub(super) fn owners(&self, id: NodeId) -> [u32; 3] {
        let [likely, possible] = self.doubtful_owners[id.index()];
        [self.sure_owners[id.index()], likely, possible]
    }

    /// Whether this process answers for it, and not its parent.
    pub(super) fn is_own(&self, id: NodeId) -> bool {
        let node = self.graph.node(id);
        if node.kind.is_counted() { node.serial >= self.first_own } else { node.serial == 0 }
    }

    /// Whether the pointers that are proven or matched make up exactly its count.
    pub(super) fn is_explained(&self, id: NodeId) -> bool {
        let node = self.graph.node(id);
        !node.kind.is_counted() || node.retain_count == self.sure_owners[id.index()]
    }

    /// How many of its references have no proven or matched pointer.
    pub(super) fn surplus(&self, id: NodeId) -> u32 {
        self.graph.node(id).retain_count.saturating_sub(self.sure_owners[id.index()])
    }

    /// Whether the edge can be part of a cycle: it is proven or matched, or leads on into its
    /// holder's own memory.
    pub(super) fn is_strong(&self, from: NodeId, edge: &Edge) -> bool {
        edge.ownership.owns()
            && match is_memory(self.graph, edge.to) {
                true => self.buffers.holder(edge.to) == self.buffers.holder(from),
                false => edge.ownership != Ownership::Likely,
            }
    }

    /// The pointer as a step from the object or the root that it belongs to.
    pub(super) fn step(&self, pointer: Pointer) -> Step {
        let entry = self.buffers.of(pointer.from).entry.unwrap_or(pointer);
        Step::new(self.graph, entry, pointer)
    }

    /// The pointers of `starts` that `follows` accepts.
    pub(super) fn firsts(
        &self,
        starts: impl Iterator<Item = NodeId>,
        follows: impl Fn(NodeId, &Edge) -> bool,
    ) -> impl Iterator<Item = Pointer> {
        let pointers = starts.flat_map(|id| Pointer::all_of(self.graph, id));
        pointers.filter(move |(it, edge)| follows(it.from, edge)).map(|it| it.0)
    }

    /// The way with the fewest objects from `start` to a goal.
    pub(super) fn way(
        &self,
        start: NodeId,
        is_goal: impl Fn(NodeId) -> bool,
        follows: impl Fn(NodeId, &Edge) -> bool,
    ) -> Option<Vec<Pointer>> {
        route::shortest_way(
            self.graph,
            self.firsts([start].into_iter(), &follows),
            is_goal,
            &follows,
        )
    }
}
