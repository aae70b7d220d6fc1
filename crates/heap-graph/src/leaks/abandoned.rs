//! Objects that only their own timer, thread or other registration keeps. Such an object means to
//! end the registration when it dies, and so never dies.

use super::buffers::{Pointer, is_mapped, is_memory};
use super::route::{self, Path};
use super::search::{Doubt, Search, Verdict};
use crate::IndexMap;
use crate::{Edge, NodeId, NodeKind, RootKind, StackId};
use foldhash::HashMap;
use std::cell::Cell;

/// How many pointers may lie around the way between a registration and its object.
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

impl Search<'_> {
    pub fn abandoned(&self, registrations: &[Registration]) -> Vec<Abandoned> {
        if registrations.is_empty() {
            return Vec::new();
        }
        let (graph, lookup) = (self.graph, &self.lookup);
        let registered = HashMap::from_iter(registrations.iter().map(|it| (it.node, it.registry)));
        // What is alive without the registries: only the program's pointers lead to a registration.
        let is_wanted = self.reach_beyond_pools(|from, edge| {
            let is_programs = |&registry| match graph.node(from).kind {
                NodeKind::Root(RootKind::ThreadLocal) => registry != Registry::Thread,
                kind => kind == NodeKind::Root(RootKind::Global) || lookup.is_of_own_class(from),
            };
            edge.ownership.may_own() && registered.get(&edge.to).is_none_or(is_programs)
        });
        let short_way =
            |from, is_goal: &dyn Fn(NodeId) -> bool, follows: &dyn Fn(&Edge) -> bool| {
                let seen = Cell::new(0);
                self.way(from, is_goal, |_, edge| {
                    follows(edge) && seen.replace(seen.get() + 1) < MOST_VISITED
                })
            };
        let owns = |edge: &Edge| edge.ownership.owns() && !is_wanted[edge.to.index()];

        let mut found = IndexMap::<_, Abandoned>::default();
        for &registration @ Registration { node, registry, stack } in registrations {
            if is_wanted[node.index()] || !self.may_be_held[node.index()] || !self.is_own(node) {
                continue;
            }
            let Some(forth) = short_way(node, &|id| lookup.is_of_own_class(id), &owns) else {
                continue;
            };
            let object = forth[forth.len() - 1].edge(graph).to;
            // The pointer back need not own. A source is plain memory, which its queue shares.
            let is_source = |id| {
                registry == Registry::DispatchSource
                    && is_memory(graph, id)
                    && !is_mapped(graph, id)
            };
            let leads_back = |edge: &Edge| edge.to == node || owns(edge) || is_source(edge.to);
            let mut back = short_way(object, &|id| id == node, &leads_back).unwrap_or_default();
            // A queue points to a source that waits in it, so the way may have gone round by that.
            let shortcut = back.iter().enumerate().rev().find_map(|(index, hop)| {
                let to = Some(hop.edge(graph).to).filter(|&id| is_source(id))?;
                Some((index, Pointer::all_of(graph, object).find(|it| it.1.to == to)?.0))
            });
            if let Some((index, direct)) = shortcut {
                back.splice(..=index, [direct]);
            }
            // A cancelled source keeps its handler only until its queue gets round to it.
            let source = back.first().map(|hop| hop.edge(graph).to).filter(|&id| is_source(id));
            if source.is_some_and(|id| lookup.program.is_cancelled(graph.node(id))) {
                continue;
            }
            let class = lookup.class(object);
            let caller = lookup.calls(stack).find(|call| !call.module.is_platform());
            let is_own_doing =
                caller.is_some_and(|it| it.classes().iter().any(|it| class.is_kind_of(it)));

            let way = [&back[..], &forth].concat();
            let labels = Vec::from_iter(route::steps(graph, &way).map(|step| step.label(graph)));
            let known = found
                .entry((labels, graph.node(object).name, caller.map(|it| it.address)))
                .or_insert_with(|| {
                    let verdict = Verdict::HeldBack(Doubt::BackgroundJob);
                    Abandoned {
                        object,
                        path: Path::new(graph, &way),
                        registration,
                        verdict,
                        times: 0,
                    }
                });
            known.times += 1;
            // One object that starts itself and is let go may be a background job. Several pile up.
            let piles_up = known.object != object || registry == Registry::DelayedPerform;
            if !back.is_empty() || is_own_doing && piles_up {
                known.verdict = Verdict::Warning;
            }
        }
        found.into_values().collect()
    }
}
