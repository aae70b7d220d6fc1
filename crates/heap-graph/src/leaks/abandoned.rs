//! Objects that only their own timer, thread or other registration keeps. Such an object means to
//! end the registration when it dies, and so never dies.

use super::buffers::{Pointer, is_mapped, is_memory};
use super::lookup::Lookup;
use super::route::{self, Path, Router};
use super::survey::{Doubt, Survey, Verdict};
use crate::{Edge, NodeId, NodeKind, RootKind, StackId};
use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexMap;

/// How many nodes may lie around the way between a registration and its object.
const MOST_VISITED: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Registry {
    Timer,
    Observer,
    DispatchSource,
    Thread,
    /// One that was asked for while another was being performed.
    DelayedPerform,
}

/// What a registry holds: a repeating timer, a running thread, an observer's token and so on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Registration {
    pub node: NodeId,
    pub registry: Registry,
    pub stack: StackId,
}

#[derive(Debug)]
pub struct Abandoned {
    /// One of them.
    pub object: NodeId,
    /// From the object round to itself if it points to its registration, or else from that to it.
    pub path: Path,
    pub registration: Registration,
    pub verdict: Verdict,
    pub times: u64,
}

pub fn find(
    survey: &Survey,
    lookup: &mut Lookup,
    router: &mut Router,
    registrations: &[Registration],
) -> Vec<Abandoned> {
    if registrations.is_empty() {
        return Vec::new();
    }
    let graph = survey.graph;
    let registered: HashMap<_, _> = registrations.iter().map(|it| (it.node, it.registry)).collect();
    // What is alive without the registries: only the program's own pointers lead to a registration.
    let is_wanted = survey.reach(|from, edge| {
        let is_programs = |registry| match graph.node(from).kind {
            NodeKind::Root(RootKind::ThreadLocal) => registry != Registry::Thread,
            NodeKind::Root(kind) => kind == RootKind::Global,
            _ => lookup.is_of_own_class(graph, from),
        };
        edge.ownership.may_own() && registered.get(&edge.to).copied().is_none_or(is_programs)
    });

    let mut found = IndexMap::<_, (Abandoned, bool), RandomState>::default();
    for &registration in registrations {
        let Registration { node, registry, stack } = registration;
        if is_wanted[node.index()] || !survey.may_be_held[node.index()] || !survey.is_own(node) {
            continue;
        }
        let owns = |edge: &Edge| edge.ownership.owns() && !is_wanted[edge.to.index()];
        let is_own = |id| lookup.is_of_own_class(graph, id);
        let Some(forth) = short_way(survey, router, node, is_own, owns) else { continue };
        let object = forth[forth.len() - 1].edge(graph).to;
        // The pointer back need not own. A source is plain memory, which its queue points to as well.
        let leads_back = |edge: &Edge| {
            let is_source = registry == Registry::DispatchSource && is_memory(graph, edge.to);
            edge.to == node || owns(edge) || is_source && !is_mapped(graph, edge.to)
        };
        let back = short_way(survey, router, object, |id| id == node, leads_back);
        let first = back.as_ref().map(|way| graph.node(way[0].edge(graph).to));
        // A cancelled source keeps its handler only until its queue gets round to it.
        if first.is_some_and(|it| it.kind == NodeKind::Memory && lookup.program.is_cancelled(it)) {
            continue;
        }
        let class = lookup.class(graph, graph.node(object).name);
        let origin = lookup.origin(graph, graph.node(node), stack);
        let caller = origin.calls.iter().find(|call| !call.module.is_platform());
        let is_own_doing =
            caller.is_some_and(|it| it.classes().iter().any(|it| class.is_kind_of(it)));
        let is_bug = back.is_some() || is_own_doing && registry == Registry::DelayedPerform;
        let verdict =
            if is_bug { Verdict::Warning } else { Verdict::HeldBack(Doubt::BackgroundJob) };

        let way = [back.unwrap_or_default(), forth].concat();
        let labels = Vec::from_iter(route::steps(graph, &way).map(|step| step.label(graph)));
        let key = (labels, graph.node(object).name, caller.map(|call| call.address));
        let (known, is_same) = found.entry(key).or_insert_with(|| {
            (
                Abandoned { object, path: Path::new(graph, &way), registration, verdict, times: 0 },
                true,
            )
        });
        known.times += 1;
        *is_same &= known.object == object;
        // One object that starts itself and is then let go may be a background job. Several pile up.
        if is_own_doing && !*is_same {
            known.verdict = Verdict::Warning;
        }
    }
    found.into_values().map(|it| it.0).collect()
}

fn short_way(
    survey: &Survey,
    router: &mut Router,
    from: NodeId,
    is_goal: impl FnMut(NodeId) -> bool,
    follows: impl Fn(&Edge) -> bool,
) -> Option<Vec<Pointer>> {
    let firsts = Pointer::all_of(survey.graph, from).filter(|it| follows(it.1)).map(|it| it.0);
    let mut budget = 0..MOST_VISITED;
    router.way(survey.graph, firsts, is_goal, |_, edge| follows(edge) && budget.next().is_some())
}
