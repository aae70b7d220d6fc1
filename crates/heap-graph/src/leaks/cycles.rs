//! Objects that own each other, and that no root owns.

use super::buffers::{Pointer, is_memory};
use super::components::{flood, for_each_component};
use super::lookup::Lookup;
use super::program::Call;
use super::route::{self, Label, Path, Router};
use super::survey::{Doubt, Held, Holdings, REPEATS, Survey, Verdict};
use crate::{Edge, NodeId, NodeKind, Ownership, StackId};
use foldhash::HashSet;
use foldhash::fast::RandomState;
use indexmap::IndexMap;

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
    pub holds: Vec<Held>,
}

pub fn find(survey: &Survey, lookup: &mut Lookup, router: &mut Router) -> Vec<Cycle> {
    let (graph, is_unproven) = (survey.graph, unproven(survey));
    let mut is_member = vec![false; graph.node_count()];
    let mut found = IndexMap::<_, (Cycle, bool, Holdings), RandomState>::default();
    let mut tangles = Vec::new();
    let is_strong = |from, edge: &Edge| survey.is_strong(from, edge);
    for_each_component(graph, &survey.is_held, is_strong, |nodes| {
        if !survey.is_cycle(nodes) {
            return;
        }
        let verdict = match nodes[0].index() {
            at if survey.may_be_held[at] => Verdict::HeldBack(Doubt::PerhapsHeld),
            at if is_unproven[at] => Verdict::Warning,
            _ => Verdict::Error,
        };
        nodes.iter().for_each(|node| is_member[node.index()] = true);
        nodes.sort_by_cached_key(|&node| rank(survey, lookup, node));
        let is_inner = |from, edge: &Edge| is_member[edge.to.index()] && is_strong(from, edge);
        for (number, (labels, mut way)) in
            ways_round(survey, lookup, router, nodes, is_inner).into_iter().enumerate()
        {
            let start = (0..way.len()).min_by_key(|&step| rank(survey, lookup, way[step].from));
            way.rotate_left(start.unwrap_or_default());
            let closed_by = maker(survey, lookup, way[way.len() - 1]);
            let entry = found.entry((labels, closed_by.as_ref().map(|(_, call)| call.address)));
            if number == 0 {
                tangles.push((nodes[0], entry.index()));
            }
            let (known, ..) = entry.or_insert_with(|| {
                let is_own = way.iter().any(|&hop| {
                    lookup.is_of_own_class(graph, hop.from)
                        || is_made_by_own_code(survey, lookup, hop)
                });
                let (path, holds) = (Path::new(graph, &way), Vec::new());
                (Cycle { path, closed_by, verdict, times: 0, holds }, is_own, Holdings::default())
            });
            if verdict < known.verdict {
                (known.path, known.verdict) = (Path::new(graph, &way), verdict);
            }
            known.times += 1;
        }
        nodes.iter().for_each(|node| is_member[node.index()] = false);
    });

    let mut is_counted = survey.is_held.clone();
    for (node, cycle) in tangles {
        let add = |node| found[cycle].2.add(graph, node);
        flood(graph, &mut is_counted, [node].into_iter(), is_strong, add);
    }
    let complete = |(mut cycle, is_own, holdings): (Cycle, bool, Holdings)| {
        cycle.holds = holdings.list();
        let holds_own = cycle.holds.iter().any(|it| lookup.is_of_own_class(graph, it.example));
        if !is_own && !holds_own && cycle.times < REPEATS {
            cycle.verdict = cycle.verdict.max(Verdict::HeldBack(Doubt::Library));
        }
        cycle
    };
    let mut cycles: Vec<_> = found.into_values().map(complete).collect();
    cycles.sort_by_cached_key(|cycle| rank(survey, lookup, cycle.path.steps[0].holder));
    cycles
}

/// The nodes that something outside the garbage may own after all, and what they own. That is so if
/// a reference is unexplained, or if it is only matched and some pointer from a root leads there.
fn unproven(survey: &Survey) -> Vec<bool> {
    let graph = survey.graph;
    let is_pointed_to = survey.reach(|_, edge| edge.ownership != Ownership::Never);
    let edges = graph.ids().flat_map(|id| graph.edges(id));
    let matched = edges.filter(|edge| matches!(edge.ownership, Ownership::Matched(_)));
    let starts = (matched.map(|edge| edge.to).filter(|to| is_pointed_to[to.index()]))
        .chain(graph.ids().filter(|&id| !survey.is_explained(id)));
    let mut is_unproven = survey.is_held.clone();
    flood(graph, &mut is_unproven, starts, |_, edge| edge.ownership.may_own(), |_| {});
    is_unproven
}

/// Lower for a node that makes a better beginning: an old object, and no block or collection.
fn rank(survey: &Survey, lookup: &mut Lookup, id: NodeId) -> (u8, u64) {
    let node = survey.graph.node(id);
    let grade = match node.kind {
        NodeKind::Object => {
            let class = lookup.class(survey.graph, node.name);
            let is_internal = survey.graph.text(node.name).starts_with("GS");
            u8::from(class.collection().is_some() && (is_internal || class.module.is_platform()))
        }
        NodeKind::Block => 1,
        NodeKind::Cell => 2,
        _ => 3,
    };
    (grade, node.serial)
}

/// The user's call that made the reference. A setter only does what its caller asks.
fn maker(survey: &Survey, lookup: &mut Lookup, hop: Pointer) -> Option<(StackId, Call)> {
    let (graph, edge) = (survey.graph, hop.edge(survey.graph));
    let is_capture = matches!(graph.node(hop.from).kind, NodeKind::Block | NodeKind::Cell);
    let retain = edge.ownership.retain().filter(|_| !is_capture)?;
    let origin = lookup.origin(graph, graph.node(edge.to), retain);
    let mut own = origin.calls.iter().take(MOST_CALLS).filter(|call| call.is_own);
    let is_setter = |call: &Call| call.selector().is_some_and(|it| super::is_in_family(it, "set"));
    let first = own.next()?;
    Some((retain, own.next().filter(|_| is_setter(first)).unwrap_or(first).clone()))
}

fn is_made_by_own_code(survey: &Survey, lookup: &mut Lookup, hop: Pointer) -> bool {
    let holder = survey.graph.node(hop.from);
    let origin = lookup.origin(survey.graph, holder, holder.stack);
    origin.calls.iter().take(MOST_CALLS).any(|call| call.is_own)
        || maker(survey, lookup, hop).is_some()
}

/// The shortest cycle through each kind of edge that no cycle has used yet, with its sorted labels.
/// Edges into the first node are of different kinds if different lines made them.
fn ways_round(
    survey: &Survey,
    lookup: &mut Lookup,
    router: &mut Router,
    nodes: &[NodeId],
    is_inner: impl Fn(NodeId, &Edge) -> bool + Copy,
) -> Vec<(Vec<Label>, Vec<Pointer>)> {
    let graph = survey.graph;
    let mut kind = |hop: Pointer| {
        let closer = Some(hop).filter(|hop| hop.edge(graph).to == nodes[0]);
        let line = closer.and_then(|hop| Some(maker(survey, lookup, hop)?.1.address));
        (survey.step(hop).label(graph), line)
    };
    let (mut cycles, mut used) = (Vec::new(), HashSet::default());
    for (first, edge) in nodes.iter().flat_map(|&node| Pointer::all_of(graph, node)) {
        if is_memory(graph, edge.to) || !is_inner(first.from, edge) || !used.insert(kind(first)) {
            continue;
        }
        let Some(mut way) = router.way(graph, [first].into_iter(), |it| it == first.from, is_inner)
        else {
            continue;
        };
        let in_object = way.iter().position(|hop| !is_memory(graph, hop.from));
        way.rotate_left(in_object.unwrap_or_default());
        used.extend(
            way.iter().filter(|hop| !is_memory(graph, hop.edge(graph).to)).map(|&hop| kind(hop)),
        );
        let mut labels = Vec::from_iter(route::steps(graph, &way).map(|step| step.label(graph)));
        labels.sort_unstable();
        labels.dedup();
        cycles.push((labels, way));
        if cycles.len() == CYCLES_PER_TANGLE {
            break;
        }
    }
    cycles
}
