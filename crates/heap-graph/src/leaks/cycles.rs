//! Objects that own each other, and that no root owns.

use super::components::{flood, for_each_component};
use super::fit::Judge;
use super::keepers::{Pointer, is_memory};
use super::route::{self, Label, Path, Router};
use super::survey::{Held, Holdings, Survey};
use crate::{Edge, NodeId};
use foldhash::fast::RandomState;
use indexmap::IndexMap;

/// A tangle of objects that all keep each other alive yields at most this many cycles, which keeps
/// the search linear.
const CYCLES_PER_TANGLE: usize = 8;

#[derive(Debug)]
pub struct Cycle {
    /// One of its instances.
    pub path: Path,
    /// False if some of its objects' references are not accounted for, so that something unseen
    /// may hold it.
    pub is_certain: bool,
    pub times: u64,
    /// What its instances keep alive, themselves included.
    pub holds: Vec<Held>,
}

pub fn find(survey: &Survey, judge: &mut Judge) -> Vec<Cycle> {
    let (graph, is_excluded) = (survey.graph, &survey.is_held[..]);
    let owns = |_, edge: &Edge| edge.ownership.owns();
    let mut is_doubtful = is_excluded.to_vec();
    flood(
        graph,
        &mut is_doubtful,
        graph.ids().filter(|&id| !survey.is_explained(id)),
        owns,
        |_| {},
    );

    let (mut router, mut is_member) = (Router::new(graph), vec![false; graph.node_count()]);
    let mut found = IndexMap::<_, Cycle, RandomState>::default();
    let mut tangles = Vec::new();
    let binds = |from, edge: &Edge| survey.binds(from, edge);
    for_each_component(graph, is_excluded, binds, |nodes| {
        if !survey.is_cycle(nodes) {
            return;
        }
        let is_certain = !is_doubtful[nodes[0].index()];
        nodes.iter().for_each(|node| is_member[node.index()] = true);
        nodes.sort_by_cached_key(|&node| survey.rank(judge, node));
        let is_inner = |from, edge: &Edge| is_member[edge.to.index()] && binds(from, edge);
        for (number, (labels, mut cycle)) in
            ways_round(survey, &mut router, nodes, is_inner).enumerate()
        {
            let entry = found.entry(labels);
            tangles.extend((number == 0).then_some((nodes[0], entry.index() as u32)));
            let mut path = || survey.path_round(judge, &mut cycle);
            let known = entry.or_insert_with(|| Cycle {
                path: path(),
                is_certain,
                times: 0,
                holds: Vec::new(),
            });
            if is_certain && !known.is_certain {
                (known.path, known.is_certain) = (path(), true);
            }
            known.times += 1;
        }
        nodes.iter().for_each(|node| is_member[node.index()] = false);
    });

    let mut holdings = Vec::from_iter(found.iter().map(|_| Holdings::default()));
    let mut is_counted = is_excluded.to_vec();
    for (node, cycle) in tangles {
        let add = |node| holdings[cycle as usize].add(graph, node);
        flood(graph, &mut is_counted, [node].into_iter(), binds, add);
    }
    let complete =
        |(cycle, holdings): (Cycle, Holdings)| Cycle { holds: holdings.into_list(), ..cycle };
    let mut cycles: Vec<_> = found.into_values().zip(holdings).map(complete).collect();
    cycles.sort_by_cached_key(|cycle| survey.rank(judge, cycle.path.steps[0].holder));
    cycles
}

/// The shortest cycle through the first edge of each label that no cycle has used yet. Cycles with
/// the same set of labels are one bug, whatever their length.
fn ways_round(
    survey: &Survey,
    router: &mut Router,
    nodes: &[NodeId],
    is_inner: impl Fn(NodeId, &Edge) -> bool + Copy,
) -> impl Iterator<Item = (Vec<Label>, Vec<Pointer>)> {
    let graph = survey.graph;
    let objects = nodes.iter().filter(|&&node| !is_memory(graph, node));
    let mut used: Vec<Label> = Vec::new();
    let cycles =
        objects.flat_map(|&node| Pointer::all_of(graph, node)).filter_map(move |(first, edge)| {
            let is_new = used.binary_search(&route::label(graph, first.from, edge.name)).is_err();
            if !is_new || !is_inner(first.from, edge) {
                return None;
            }
            let cycle = router.way(graph, [first].into_iter(), first.from, is_inner)?;
            let mut labels = Vec::new();
            for label in route::steps(graph, &cycle).map(|step| step.label(graph)) {
                for list in [&mut labels, &mut used] {
                    list.binary_search(&label).err().inspect(|&place| list.insert(place, label));
                }
            }
            Some((labels, cycle))
        });
    cycles.take(CYCLES_PER_TANGLE)
}
