//! Objects with a reference that has no holder, and plain memory that nothing points to.

use super::buffers::{Pointer, is_mapped, is_memory};
use super::components::{flood, for_each_component};
use super::lookup::{Lookup, Origin};
use super::program::{Call, Code, Module};
use super::route::Step;
use super::survey::{Doubt, Held, Holdings, REPEATS, Survey, Verdict};
use crate::{Edge, LedgerLine, NodeId, NodeKind, Ownership, StackId};
use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexMap;

/// The objects of one class, or the blocks of memory, that one line has lost.
#[derive(Debug)]
pub struct Lost {
    /// One of them.
    pub node: NodeId,
    /// Where the reference was taken, or the block allocated.
    pub stack: StackId,
    /// The call there that was left with it, and the user's that is to blame. They may be the same.
    pub taker: Option<Call>,
    pub culprit: Option<Call>,
    /// Its retains that have no holder, the most suspect first.
    pub unmatched: Vec<LedgerLine>,
    /// Whether its other references belong to objects that have leaked too.
    pub has_owners: bool,
    /// A pointer that may own it.
    pub pointer: Option<Step>,
    pub verdict: Verdict,
    pub times: u64,
    /// With all that they keep alive.
    pub bytes: u64,
    /// What they keep alive, apart from themselves.
    pub holds: Vec<Held>,
}

/// What the search could not see of the threads.
#[derive(Clone, Copy, Debug, Default)]
pub struct Blindness {
    /// How many threads' registers could not be read. Each may hold an object.
    pub unread_threads: u64,
    /// Functions that are still running may have dropped their pointers, as the optimiser lets
    /// them before a call that never returns.
    pub excuses_running_functions: bool,
}

type Groups<Key> = IndexMap<Key, (Lost, Holdings), RandomState>;

pub fn find(survey: &Survey, lookup: &mut Lookup, blindness: Blindness) -> Vec<Lost> {
    let graph = survey.graph;
    let (mut by_stack, mut is_counted) = (Groups::default(), survey.is_held.clone());
    let doubtful_pointers = doubtful_pointers(survey);
    for (node, is_lost) in heads(survey, lookup) {
        if is_counted[node.index()] {
            continue;
        }
        let mut group = None;
        if is_lost {
            let unmatched = unmatched(survey, lookup, node);
            let stack = unmatched.first().map_or(graph.node(node).stack, |line| line.stack);
            let key = (graph.node(node).name, stack, survey.may_be_held[node.index()]);
            let (lost, holdings) = by_stack.entry(key).or_insert_with(|| {
                let origin = lookup.origin(graph, graph.node(node), stack);
                let lost = Lost {
                    node,
                    stack,
                    taker: origin.taker().cloned(),
                    culprit: culprit(&origin, is_memory(graph, node)).cloned(),
                    unmatched,
                    has_owners: survey.surplus(node) < graph.node(node).retain_count,
                    pointer: doubtful_pointers.get(&node).map(|&it| survey.step(it)),
                    verdict: Verdict::Warning,
                    times: 0,
                    bytes: 0,
                    holds: Vec::new(),
                };
                (lost, Holdings::default())
            });
            lost.times += 1;
            group = Some((lost, holdings));
        }
        // What has a leak of its own will stay when this one is mended, and is a finding too.
        let follows = |from, edge: &Edge| keeps(survey, from, edge) && !is_leak(survey, edge.to);
        flood(graph, &mut is_counted, [node].into_iter(), follows, |held| {
            let Some((lost, holdings)) = &mut group else { return };
            lost.bytes += graph.node(held).size;
            if held != node {
                holdings.add(graph, held);
            }
        });
    }

    let mut by_line = Groups::default();
    for (mut lost, holdings) in by_stack.into_values() {
        let holds = holdings.list();
        lost.verdict = verdict(survey, lookup, &lost, &holds, blindness);
        // Only what will be shown is worth reading the debug information for.
        let line = match (lost.verdict, lost.culprit.as_ref().or(lost.taker.as_ref())) {
            (Verdict::Warning, Some(call)) => lookup.program.line(call),
            _ => format!("{:?}", lost.taker.as_ref().map(|call| call.address)),
        };
        let (key, times, bytes) =
            ((graph.node(lost.node).name, line, lost.verdict), lost.times, lost.bytes);
        let (all, holdings) = by_line
            .entry(key)
            .or_insert((Lost { times: 0, bytes: 0, ..lost }, Holdings::default()));
        (all.times, all.bytes) = (all.times + times, all.bytes + bytes);
        holds.into_iter().for_each(|held| holdings.add_all(graph, held));
    }
    by_line.into_values().map(|(lost, holdings)| Lost { holds: holdings.list(), ..lost }).collect()
}

/// Whether freeing `from` may free what the edge leads to. Plain memory releases nothing by itself.
fn keeps(survey: &Survey, from: NodeId, edge: &Edge) -> bool {
    let is_in_object = survey.graph.node(survey.buffers.holder(from)).kind.is_counted();
    edge.ownership.owns() || edge.ownership == Ownership::Possible && is_in_object
}

fn is_leak(survey: &Survey, id: NodeId) -> bool {
    survey.lacks_a_holder(id) && survey.is_own(id) && survey.graph.node(id).kind != NodeKind::Cell
}

/// The nodes that may be why others are alive, each before those that it keeps. With each goes
/// whether it is lost, or else part of a cycle.
fn heads(survey: &Survey, lookup: &mut Lookup) -> Vec<(NodeId, bool)> {
    let graph = survey.graph;
    let mut is_in_cycle = vec![false; graph.node_count()];
    for_each_component(
        graph,
        &survey.is_held,
        |from, edge| survey.is_strong(from, edge),
        |nodes| {
            is_in_cycle[nodes[0].index()] = survey.is_cycle(nodes);
        },
    );
    // Memory has no count, so any pointer to it will do.
    let mut is_pointed_to = vec![false; graph.node_count()];
    let others = graph.ids().filter(|&id| !is_memory(graph, id) || !survey.is_own(id));
    flood(graph, &mut is_pointed_to, others, |_, _| true, |_| {});

    let mut heads = Vec::new();
    for_each_component(
        graph,
        &survey.is_held,
        |from, edge| keeps(survey, from, edge),
        |nodes| {
            let is_suspect = |&id: &NodeId| match graph.node(id).kind {
                NodeKind::Memory => !is_pointed_to[id.index()] && !is_mapped(graph, id),
                kind => kind != NodeKind::Cell && survey.surplus(id) > 0 && survey.is_own(id),
            };
            let mut suspicion = |id| {
                let (node, stack) =
                    (graph.node(id), unmatched(survey, lookup, id).first().map(|it| it.stack));
                let is_own = stack.is_some_and(|it| is_own_fault(&lookup.origin(graph, node, it)));
                let is_bare = survey.surplus(id) == node.retain_count;
                (
                    is_own && is_leak(survey, id),
                    is_own,
                    is_leak(survey, id),
                    is_bare,
                    u64::MAX - node.serial,
                )
            };
            let suspects = nodes.iter().copied().filter(is_suspect);
            let cycle = nodes.iter().find(|id| is_in_cycle[id.index()]);
            let first = match cycle {
                Some(_) => None,
                None if nodes.len() == 1 => suspects.clone().next(),
                None => suspects.clone().max_by_key(|&id| suspicion(id)),
            };
            heads.extend(cycle.map(|&id| (id, false)).filter(|it| !is_leak(survey, it.0)));
            heads.extend(
                suspects.filter(|&id| is_leak(survey, id)).chain(first).map(|id| (id, true)),
            );
        },
    );
    heads.reverse();
    heads
}

fn unmatched(survey: &Survey, lookup: &mut Lookup, id: NodeId) -> Vec<LedgerLine> {
    let (node, mut lines) = (survey.graph.node(id), survey.unmatched.of(id).to_vec());
    lines.retain(|it| it.line.stack != StackId::EMPTY);
    lines.sort_by_cached_key(|it| {
        let is_own = is_own_fault(&lookup.origin(survey.graph, node, it.line.stack));
        (it.may_be_held, !is_own, it.line.stack == node.stack, -it.line.count)
    });
    lines.into_iter().map(|it| it.line).collect()
}

/// For each object that no root owns, a pointer that may own it; if possible, one that is in use.
fn doubtful_pointers(survey: &Survey) -> HashMap<NodeId, Pointer> {
    let (graph, mut pointers) = (survey.graph, HashMap::default());
    for (pointer, edge) in graph.ids().flat_map(|id| Pointer::all_of(graph, id)) {
        let is_doubtful = matches!(edge.ownership, Ownership::Likely | Ownership::Possible);
        if is_doubtful && !survey.is_held[edge.to.index()] && !is_memory(graph, edge.to) {
            let known = pointers.entry(edge.to).or_insert(pointer);
            if survey.is_held[pointer.from.index()] {
                *known = pointer;
            }
        }
    }
    pointers
}

fn is_own_fault(origin: &Origin) -> bool {
    origin.taker().is_some_and(|taker| taker.is_own)
}

fn is_users(call: &Call) -> bool {
    call.is_own && !matches!(call.module, Module::System { .. })
}

/// The innermost call of the user's, not counting the platform's that only hand a reference on.
fn culprit(origin: &Origin, is_memory: bool) -> Option<&Call> {
    let passes_on = |at, call: &Call| match is_memory {
        // The innermost may be a zone's allocator, which has no exported name.
        true => call.code == Code::Creator || at == 0 && call.is_helper(),
        false => at < origin.taker && call.module.is_platform(),
    };
    let mut calls = origin.calls.iter().enumerate();
    calls.find(|&(at, call)| is_users(call) && !passes_on(at, call)).map(|it| it.1)
}

fn verdict(
    survey: &Survey,
    lookup: &mut Lookup,
    lost: &Lost,
    holds: &[Held],
    blindness: Blindness,
) -> Verdict {
    let graph = survey.graph;
    let origin = lookup.origin(graph, graph.node(lost.node), lost.stack);
    let is_running = || origin.taker().is_some_and(|taker| lookup.program.is_running(taker));
    if survey.may_be_held[lost.node.index()] {
        return Verdict::HeldBack(Doubt::PerhapsHeld);
    }
    if lost.times <= blindness.unread_threads
        || lost.times == 1 && blindness.excuses_running_functions && is_running()
    {
        return Verdict::HeldBack(Doubt::Running);
    }
    let is_own = origin.taker().is_some_and(is_users);
    if origin.is_in_class_setup() && (lost.times < REPEATS || !is_own) {
        return Verdict::HeldBack(Doubt::ClassSetup);
    }
    // A C library may lose many blocks in one call, so it matters only if the user made that call.
    let mut outside_system = origin.calls[origin.taker..]
        .iter()
        .filter(|call| !matches!(call.module, Module::System { .. }) && !call.is_helper());
    let is_users_concern = match origin.module() {
        Some(Module::System { hides_pointers }) => {
            !hides_pointers && outside_system.next().is_some_and(is_users)
        }
        _ => lost.culprit.is_some(),
    };
    let mut objects = holds.iter().map(|held| held.example).chain([lost.node]);
    if is_own
        || is_users_concern && lost.times >= REPEATS
        || objects.any(|id| lookup.is_of_own_class(graph, id))
    {
        Verdict::Warning
    } else {
        Verdict::HeldBack(Doubt::Library)
    }
}
