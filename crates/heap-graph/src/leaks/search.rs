//! A settled graph, with what each kind of verdict needs to know of it.

use super::buffers::{Buffers, Pointer, is_memory, is_pool};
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
    graph.text(graph.node(id).name) == "NSZombie"
}

pub struct Search<'a> {
    pub graph: &'a Graph,
    pub(super) lookup: Lookup<'a>,
    pub(super) buffers: Buffers,
    pub(super) unmatched: Grouped<Retain>,
    first_own: u64,
    /// How many pointers to each node are proven or matched, how many likely, and how many possible.
    pub(super) owners: Vec<[u32; 3]>,
    /// Whether a root other than a pool owns the node, directly or not.
    pub(super) is_held: Vec<bool>,
    /// The same, if every pointer that possibly owns does.
    pub(super) may_be_held: Vec<bool>,
}

impl<'a> Search<'a> {
    /// Settles the graph. Nodes with serials below `first_own` are a parent process's.
    pub fn new(graph: &'a mut Graph, program: &'a dyn Program, first_own: u64) -> Self {
        let Settled { buffers, unmatched, shared } = ownership::settle(graph, program);
        let mut owners = vec![[0; 3]; graph.node_count()];
        for (_, edge) in Pointer::all(graph).filter(|it| it.1.ownership.may_own()) {
            let doubt = [Ownership::Likely, Ownership::Possible]
                .iter()
                .position(|&it| it == edge.ownership);
            owners[edge.to.index()][doubt.map_or(0, |it| it + 1)] += 1;
        }
        let lookup = Lookup::new(graph, program);
        let (is_held, may_be_held) = Default::default();
        let search =
            Self { graph, lookup, buffers, unmatched, first_own, owners, is_held, may_be_held };
        // If five pointers share two references, and four of them are in use, then one owner is.
        let mut covered: HashMap<NodeId, u32> = shared;
        let is_held = search.reach_beyond_pools(|_, edge| match covered.get_mut(&edge.to) {
            Some(covered) if edge.ownership == Ownership::Possible => {
                *covered += 1;
                *covered > search.owners[edge.to.index()][2]
            }
            _ => edge.ownership.owns(),
        });
        let may_be_held = search.reach_beyond_pools(|_, edge| edge.ownership.may_own());
        Self { is_held, may_be_held, ..search }
    }

    /// The roots, the zombies, and what was inherited and may be held by something unseen.
    pub(super) fn sources(&self) -> impl Iterator<Item = NodeId> {
        self.graph.ids().filter(|&id| {
            self.graph.node(id).kind.is_root()
                || is_zombie(self.graph, id)
                || !self.is_own(id) && !self.is_explained(id)
        })
    }

    /// What the sources lead to, along the edges that `follows` accepts.
    pub(super) fn reach(&self, follows: impl FnMut(NodeId, &Edge) -> bool) -> Vec<bool> {
        let mut is_reached = vec![false; self.graph.node_count()];
        flood(self.graph, &mut is_reached, self.sources(), follows, |_| {});
        is_reached
    }

    /// The same once the pools have been drained. An application quits with a list of all its
    /// windows in a pool, the leaked ones too.
    pub(super) fn reach_beyond_pools(
        &self,
        mut follows: impl FnMut(NodeId, &Edge) -> bool,
    ) -> Vec<bool> {
        self.reach(|from, edge| !is_pool(self.graph, from) && follows(from, edge))
    }

    /// Whether this process answers for it, and not its parent.
    pub(super) fn is_own(&self, id: NodeId) -> bool {
        let node = self.graph.node(id);
        if node.kind.is_counted() { node.serial >= self.first_own } else { node.serial == 0 }
    }

    /// Whether the pointers that are proven or matched make up exactly its count.
    pub(super) fn is_explained(&self, id: NodeId) -> bool {
        let node = self.graph.node(id);
        !node.kind.is_counted() || node.retain_count == self.owners[id.index()][0]
    }

    /// How many of its references have no proven or matched pointer.
    pub(super) fn surplus(&self, id: NodeId) -> u32 {
        self.graph.node(id).retain_count.saturating_sub(self.owners[id.index()][0])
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
        let way = Vec::from_iter(self.buffers.of(pointer.from).entry.into_iter().chain([pointer]));
        route::steps(self.graph, &way).next().expect("a way has a step")
    }

    /// The way with the fewest objects from one of `starts` to a goal.
    pub(super) fn way(
        &self,
        starts: impl Iterator<Item = NodeId>,
        is_goal: impl Fn(NodeId) -> bool,
        follows: impl Fn(NodeId, &Edge) -> bool,
    ) -> Option<Vec<Pointer>> {
        let firsts = starts.flat_map(|id| Pointer::all_of(self.graph, id));
        let firsts = firsts.filter(|(it, edge)| follows(it.from, edge)).map(|it| it.0);
        route::shortest_way(self.graph, firsts, is_goal, &follows)
    }
}
