//! Objects that own each other, and that no root owns.

use super::buffers::{Pointer, is_memory};
use super::components::{flood, for_each_component};
use super::lookup::is_in_family;
use super::matching::Few;
use super::program::Call;
use super::route::{self, Path};
use super::search::{Doubt, Holdings, REPEATS, Search, Verdict};
use crate::IndexMap;
use crate::{Edge, NodeId, NodeKind, Ownership, StackId};
use foldhash::HashSet;
use std::cell::LazyCell;

/// A tangle of objects that all keep each other alive yields at most this many cycles, which keeps
/// the search linear.
const CYCLES_PER_TANGLE: usize = 32;
/// A call to a collection or a timer is no further from its retain than this.
const MOST_CALLS: usize = 6;

#[derive(Debug)]
pub struct Cycle {
    /// One of its instances. It begins with its oldest object, so its last step closed it.
    pub path: Path,
    /// That step's retain and the user's call in it, unless the step is a block's capture.
    pub closed_by: Option<(StackId, Call)>,
    pub verdict: Verdict,
    pub times: u64,
    /// What its instances keep alive, themselves included.
    pub holds: Holdings,
}

impl Search<'_> {
    pub fn cycles(&self) -> Vec<Cycle> {
        let (graph, is_unproven) = (self.graph, LazyCell::new(|| self.unproven()));
        let (mut found, mut is_counted) = (IndexMap::<_, Cycle>::default(), self.is_held.clone());
        let is_pooled = LazyCell::new(|| self.reach_further(|_, edge| edge.ownership.may_own()));
        self.for_each_tangle(|nodes| {
            let verdict = match nodes[0].index() {
                at if self.may_be_held[at] => Verdict::HeldBack(Doubt::PerhapsHeld),
                at if is_pooled[at] => Verdict::HeldBack(Doubt::Running),
                at if is_unproven[at] => Verdict::Warning,
                _ => Verdict::Error,
            };
            nodes.sort_by_cached_key(|&node| self.rank(node));
            for way in self.ways_round(nodes) {
                // Cycles with the same labels and closing line are one bug, whatever their length.
                let mut labels =
                    Few::from_iter(route::steps(graph, &way).map(|it| it.label(graph)));
                labels.sort_unstable();
                labels.dedup();
                labels.shrink_to_fit();
                let closed_by = self.maker(way[way.len() - 1]);
                let known = found
                    .entry((labels, closed_by.as_ref().map(|it| it.1.address)))
                    .or_insert_with(|| Cycle {
                        path: Path::new(graph, &way),
                        closed_by: closed_by.map(|(retain, call)| (retain, call.clone())),
                        verdict,
                        times: 0,
                        holds: Holdings::default(),
                    });
                if verdict < known.verdict {
                    (known.path, known.verdict) = (Path::new(graph, &way), verdict);
                }
                known.times += 1;
                // The code that autoreleased one cycle may have been about to break it.
                if known.times > 1 && known.verdict == Verdict::HeldBack(Doubt::Running) {
                    known.verdict = Verdict::Warning;
                }
                let add = |node| known.holds.add(graph, node, 1, graph.node(node).size);
                flood(
                    graph,
                    &mut is_counted,
                    [nodes[0]].into_iter(),
                    |from, edge| self.is_strong(from, edge),
                    add,
                );
            }
        });
        let is_made_by_user =
            |id| self.lookup.calls(graph.node(id).stack).take(MOST_CALLS).any(|it| it.is_own);
        for cycle in found.values_mut().filter(|it| it.times < REPEATS && it.closed_by.is_none()) {
            let members = cycle.path.steps.iter().map(|step| step.holder);
            let mut all = members.clone().chain(cycle.holds.iter().map(|it| it.example));
            if !members.clone().any(is_made_by_user)
                && !all.any(|id| self.lookup.is_of_own_class(id))
            {
                cycle.verdict = cycle.verdict.max(Verdict::HeldBack(Doubt::Library));
            }
        }
        found.sort_by_cached_key(|_, cycle| self.rank(cycle.path.steps[0].holder));
        found.into_values().collect()
    }

    /// Visits the components of the strong edges that are cycles, and that this process answers for.
    pub(super) fn for_each_tangle(&self, mut visit: impl FnMut(&mut [NodeId])) {
        for_each_component(
            self.graph,
            &self.is_held,
            |from, edge| self.is_strong(from, edge),
            |nodes| {
                let is_loop = |edge: &Edge| edge.to == nodes[0] && self.is_strong(nodes[0], edge);
                if (nodes.len() > 1 || self.graph.edges(nodes[0]).iter().any(is_loop))
                    && nodes.iter().any(|&id| !is_memory(self.graph, id) && self.is_own(id))
                {
                    visit(nodes);
                }
            },
        );
    }

    /// The nodes that something outside the garbage may own after all, and what they own. That is so
    /// if a reference is unexplained, or is only matched and some pointer from a root leads there.
    fn unproven(&self) -> Vec<bool> {
        let is_pointed_to = self.reach_further(|_, edge| edge.ownership != Ownership::Never);
        let matched =
            Pointer::all(self.graph).filter(|it| matches!(it.1.ownership, Ownership::Matched(_)));
        let starts = matched.map(|it| it.1.to).filter(|to| is_pointed_to[to.index()]);
        let starts = starts.chain(self.graph.ids().filter(|&id| !self.is_explained(id)));
        let mut is_unproven = self.is_held.clone();
        flood(self.graph, &mut is_unproven, starts, |_, edge| edge.ownership.may_own(), |_| {});
        is_unproven
    }

    /// Lower for a node that makes a better beginning: an old object, and no block or collection.
    fn rank(&self, id: NodeId) -> (u8, u64) {
        let node = self.graph.node(id);
        let grade = match node.kind {
            NodeKind::Object if self.lookup.collection(id).is_none() => 0,
            NodeKind::Object => {
                let class = self.lookup.class(id);
                u8::from(class.module.is_platform() || class.lineage[0].starts_with("GS"))
            }
            NodeKind::Block => 1,
            NodeKind::Cell => 2,
            _ => 3,
        };
        (grade, node.serial)
    }

    /// The user's call that made the reference. A setter only does what its caller asks.
    fn maker(&self, hop: Pointer) -> Option<(StackId, &Call)> {
        let is_capture = matches!(self.graph.node(hop.from).kind, NodeKind::Block | NodeKind::Cell);
        let retain = hop.edge(self.graph).ownership.retain().filter(|_| !is_capture)?;
        let mut own = self.lookup.calls(retain).take(MOST_CALLS).filter(|call| call.is_own);
        let first = own.next()?;
        let is_setter = first.selector().is_some_and(|it| is_in_family(it, "set"));
        Some((retain, own.next().filter(|_| is_setter).unwrap_or(first)))
    }

    /// The shortest cycle through each kind of edge that no cycle has used yet. Edges into the first
    /// node are of different kinds if different lines made them.
    fn ways_round(&self, nodes: &[NodeId]) -> impl Iterator<Item = Vec<Pointer>> {
        let (graph, members, mut used) =
            (self.graph, HashSet::from_iter(nodes), HashSet::default());
        let kind = move |hop: Pointer| {
            let closer = Some(hop).filter(|hop| hop.edge(graph).to == nodes[0]);
            (self.step(hop).label(graph), closer.and_then(|hop| Some(self.maker(hop)?.1.address)))
        };
        let ways = nodes.iter().flat_map(|&node| Pointer::all_of(graph, node)).filter_map(
            move |(first, edge)| {
                let is_inner =
                    |from, edge: &Edge| members.contains(&edge.to) && self.is_strong(from, edge);
                if is_memory(graph, edge.to)
                    || !is_inner(first.from, edge)
                    || !used.insert(kind(first))
                {
                    return None;
                }
                let mut way = route::shortest_way(
                    graph,
                    [first].into_iter(),
                    |it| it == first.from,
                    is_inner,
                )?;
                used.extend(
                    way.iter()
                        .filter(|hop| !is_memory(graph, hop.edge(graph).to))
                        .map(|&hop| kind(hop)),
                );
                let start = (0..way.len()).min_by_key(|&step| self.rank(way[step].from))?;
                way.rotate_left(start);
                Some(way)
            },
        );
        ways.take(CYCLES_PER_TANGLE)
    }
}
