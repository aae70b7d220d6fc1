//! Objects that only a timer, an observer's block or a dispatch source keeps, while they in turn
//! point to it. Such an object means to end the registration when it dies, and so never dies.

use super::components::{flood, for_each_component};
use super::fit::Judge;
use super::keepers::{Pointer, is_mapped, is_memory};
use super::route::{self, Path, Router};
use super::survey::Survey;
use crate::{Edge, NodeId, NodeKind, RootKind, StackId};
use foldhash::fast::RandomState;
use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;

/// A source, its record of handlers and the handler's entry are three pieces of plain memory.
const DEPTH_OF_A_SOURCE: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Registry {
    Timer,
    Observer,
    DispatchSource,
}

/// What a registry holds: a repeating timer, an observer's token, or a source's handler.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Registration {
    pub node: NodeId,
    pub registry: Registry,
    pub stack: StackId,
}

#[derive(Debug)]
pub struct Abandoned {
    /// One of them. It begins with the program's object.
    pub path: Path,
    pub registration: Registration,
    pub times: u64,
}

pub fn find(survey: &Survey, judge: &mut Judge, registrations: &[Registration]) -> Vec<Abandoned> {
    if registrations.is_empty() {
        return Vec::new();
    }
    let graph = survey.graph;
    let registered: HashMap<_, _> = registrations.iter().map(|it| (it.node, *it)).collect();
    let mut is_wanted = vec![false; graph.node_count()];
    let is_programs = |judge: &mut Judge, from| match graph.node(from).kind {
        NodeKind::Root(kind) => matches!(kind, RootKind::Global | RootKind::ThreadLocal),
        _ => survey.is_of_own_class(judge, from),
    };
    let follows = |from, edge: &Edge| {
        edge.ownership.owns() && (!registered.contains_key(&edge.to) || is_programs(judge, from))
    };
    flood(graph, &mut is_wanted, survey.sources(), follows, |_| {});

    // What only the registries keep, with the plain memory by which it points to its sources.
    let mut is_excluded: Vec<_> =
        is_wanted.iter().zip(&survey.is_held).map(|(&a, &b)| a || !b).collect();
    let mut sources = HashSet::default();
    if registrations.iter().any(|it| it.registry == Registry::DispatchSource) {
        let is_handler =
            |node| registered.get(&node).is_some_and(|it| it.registry == Registry::DispatchSource);
        for holder in graph.ids().filter(|&id| !is_excluded[id.index()] && survey.is_own(id)) {
            // A cancelled source keeps its handler only until its queue gets round to it.
            let is_live =
                |way: &Vec<Pointer>| !judge.program.is_cancelled(graph.node(way[0].edge(graph).to));
            for way in ways_to_handlers(survey, holder, is_handler).into_iter().filter(is_live) {
                sources.extend(way.iter().map(|hop| (hop.from, hop.edge(graph).to)));
            }
        }
        sources.iter().for_each(|(from, _)| is_excluded[from.index()] = false);
    }
    // The pointer back to the registration need not own it.
    let binds = |from, edge: &Edge| {
        survey.binds(from, edge) && !is_wanted[edge.to.index()]
            || sources.contains(&(from, edge.to))
            || registered.contains_key(&edge.to) && !is_memory(graph, from)
    };

    let (mut router, mut found) =
        (Router::new(graph), IndexMap::<_, Abandoned, RandomState>::default());
    for_each_component(graph, &is_excluded, binds, |nodes| {
        let mut inside = nodes
            .iter()
            .filter(|&&node| survey.is_own(node))
            .filter_map(|node| registered.get(node));
        let Some(&registration) = inside.next().filter(|_| nodes.len() > 1) else { return };
        let members: HashSet<_> = nodes.iter().collect();
        let is_inner = |from, edge: &Edge| members.contains(&edge.to) && binds(from, edge);
        let firsts = Pointer::all_of(graph, registration.node);
        let firsts = firsts.filter(|(it, edge)| is_inner(it.from, edge)).map(|it| it.0);
        let Some(mut cycle) = router.way(graph, firsts, registration.node, is_inner) else {
            return;
        };
        let Some(start) = cycle.iter().position(|hop| survey.is_of_own_class(judge, hop.from))
        else {
            return;
        };
        cycle.rotate_left(start);
        let labels = Vec::from_iter(route::steps(graph, &cycle).map(|step| step.label(graph)));
        let first = || Abandoned { path: Path::new(graph, &cycle), registration, times: 0 };
        found.entry((labels, registration.stack)).or_insert_with(first).times += 1;
    });
    found.into_values().collect()
}

/// The short ways from `holder`, through plain memory alone, to the handlers of dispatch sources.
fn ways_to_handlers(
    survey: &Survey,
    holder: NodeId,
    is_handler: impl Fn(NodeId) -> bool,
) -> Vec<Vec<Pointer>> {
    /// libdispatch's structures are small, and skipping large ones keeps the work bounded.
    const MOST_EDGES: usize = 16;
    let graph = survey.graph;
    let (mut ways, mut pending) = (Vec::new(), vec![(holder, Vec::new())]);
    while let Some((node, way)) = pending.pop() {
        for (pointer, edge) in Pointer::all_of(graph, node) {
            let longer = || [&way[..], &[pointer]].concat();
            if is_handler(edge.to) && !way.is_empty() {
                ways.push(longer());
            } else if way.len() < DEPTH_OF_A_SOURCE
                && is_memory(graph, edge.to)
                && !is_mapped(graph, edge.to)
                && graph.edges(edge.to).len() <= MOST_EDGES
            {
                pending.push((edge.to, longer()));
            }
        }
    }
    ways
}
