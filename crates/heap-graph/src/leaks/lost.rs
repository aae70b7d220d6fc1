//! Objects that no root reaches, and that have a reference which no pointer accounts for.

use super::components::{flood, for_each_component};
use super::fit::Judge;
use super::keepers::{Pointer, is_memory};
use super::program::Module;
use super::route::{self, Step};
use super::survey::{Held, Holdings, Survey};
use crate::{Edge, LedgerLine, NodeId, NodeKind, Ownership, StackId};
use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexMap;
use std::cell::LazyCell;

/// A library's leak of its own objects counts once it has happened this often from one stack.
const LIBRARY_REPEATS: u64 = 10;

#[derive(Debug)]
pub struct Lost {
    /// One of them.
    pub object: NodeId,
    /// Its lines that no pointer accounts for, the most suspect first.
    pub unbalanced: Vec<LedgerLine>,
    /// Whether the first of those is the program's own doing, and not a library's.
    pub is_own_fault: bool,
    /// Whether its other references belong to objects that have leaked too.
    pub has_owners: bool,
    /// A pointer to it, from something that it holds, that may own it.
    pub back_pointer: Option<Step>,
    pub times: u64,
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

pub fn find(survey: &Survey, judge: &mut Judge, blindness: Blindness) -> Vec<Lost> {
    let (graph, is_excluded) = (survey.graph, &survey.is_held[..]);
    let owns = |_, edge: &Edge| edge.ownership.owns();
    let mut heads = Vec::new();
    for_each_component(graph, is_excluded, owns, |nodes| {
        let suspects = nodes.iter().copied().filter(|&id| {
            survey.surplus(id) > 0 && survey.is_own(id) && graph.node(id).kind != NodeKind::Cell
        });
        let is_bare = |id| survey.surplus(id) == graph.node(id).retain_count;
        heads.extend(suspects.min_by_key(|&id| (!is_bare(id), graph.node(id).serial)));
    });
    let accounts = Accounts::new(survey, is_excluded);
    let is_below_cycle = LazyCell::new(|| below_cycles(survey));

    let mut found = IndexMap::<_, (Lost, Holdings), RandomState>::default();
    let mut is_counted = is_excluded.to_vec();
    // Holders come before what they hold.
    for object in heads.into_iter().rev() {
        if is_counted[object.index()] {
            continue;
        }
        let node = graph.node(object);
        let mut unbalanced = accounts.unbalanced(survey, object);
        unbalanced.sort_by_cached_key(|line| {
            let is_own = judge.origin(graph, node, line.stack).is_own();
            (line.count < 0, !is_own, line.stack == node.stack, -line.count)
        });
        let stack = unbalanced.first().map_or(node.stack, |line| line.stack);
        // If a cycle leads to enough pointers that may own it, it is one of the things that the
        // cycle holds.
        let likely = accounts.likely_holder.get(&object);
        if likely.is_some_and(|it| it.1 >= survey.surplus(object)) && is_below_cycle[object.index()]
        {
            continue;
        }
        let (lost, holdings) = found.entry((node.name, stack)).or_insert_with(|| {
            let is_own_fault = judge.origin(graph, node, stack).is_own();
            let back_pointer = likely.map(|it| it.0);
            let lost = Lost {
                object,
                unbalanced,
                is_own_fault,
                has_owners: survey.surplus(object) < node.retain_count,
                back_pointer,
                times: 0,
                holds: Vec::new(),
            };
            (lost, Holdings::default())
        });
        lost.times += 1;
        flood(graph, &mut is_counted, [object].into_iter(), owns, |held| {
            if held != object {
                holdings.add(graph, held);
            }
        });
    }
    let mut lost = Vec::new();
    for ((_, stack), (group, holdings)) in found {
        let group = Lost { holds: holdings.into_list(), ..group };
        lost.extend(is_worth_telling(survey, judge, &group, stack, blindness).then_some(group));
    }
    lost.sort_by_key(|lost| (!lost.is_own_fault, graph.node(lost.object).serial));
    lost
}

fn below_cycles(survey: &Survey) -> Vec<bool> {
    let (graph, mut is_below) = (survey.graph, survey.is_held.clone());
    let binds = |from, edge: &Edge| survey.binds(from, edge);
    for_each_component(graph, &survey.is_held, binds, |nodes| {
        let member = survey.is_cycle(nodes).then_some(nodes[0]);
        flood(graph, &mut is_below, member.into_iter(), |_, edge| edge.ownership.owns(), |_| {});
    });
    is_below
}

fn is_worth_telling(
    survey: &Survey,
    judge: &mut Judge,
    lost: &Lost,
    stack: StackId,
    blindness: Blindness,
) -> bool {
    let origin = judge.origin(survey.graph, survey.graph.node(lost.object), stack);
    let is_running = || origin.taker().is_some_and(|taker| judge.program.is_running(taker));
    if lost.times <= blindness.unread_threads
        || lost.times == 1 && blindness.excuses_running_functions && is_running()
    {
        return false;
    }
    let is_once = lost.times < LIBRARY_REPEATS && origin.is_in_class_setup();
    let repeats = lost.times >= LIBRARY_REPEATS
        && !origin.is_in_class_setup()
        && origin.calls.iter().any(|call| call.module == Module::Own);
    let mut objects = lost.holds.iter().map(|held| held.example).chain([lost.object]);
    !is_once
        && (lost.is_own_fault || repeats || objects.any(|id| survey.is_of_own_class(judge, id)))
}

/// What the garbage's own pointers say of the objects in it that have a surplus.
struct Accounts {
    /// Sorted. The retains that belong to pointers.
    explained: Vec<(NodeId, StackId)>,
    /// One pointer that may own the object, and how many there are.
    likely_holder: HashMap<NodeId, (Step, u32)>,
}

impl Accounts {
    fn new(survey: &Survey, is_excluded: &[bool]) -> Self {
        let graph = survey.graph;
        let (mut explained, mut likely_holder) = (Vec::new(), HashMap::default());
        let garbage = graph.ids().filter(|id| !is_excluded[id.index()]);
        for (pointer, edge) in garbage.flat_map(|id| Pointer::all_of(graph, id)) {
            match edge.ownership {
                _ if is_excluded[edge.to.index()] || survey.surplus(edge.to) == 0 => {}
                Ownership::Retained(stack) => explained.push((edge.to, stack)),
                Ownership::Likely => {
                    let keeper = survey.keepers.of(pointer.from).keeper;
                    let way = Vec::from_iter(keeper.into_iter().chain([pointer]));
                    let step =
                        route::steps(graph, &way).find(|step| !is_memory(graph, step.holder));
                    step.inspect(|&step| likely_holder.entry(edge.to).or_insert((step, 0)).1 += 1);
                }
                _ => {}
            }
        }
        explained.sort_unstable();
        Self { explained, likely_holder }
    }

    fn unbalanced(&self, survey: &Survey, object: NodeId) -> Vec<LedgerLine> {
        let less_explained = |line: &LedgerLine| {
            let key = (object, line.stack);
            let first = self.explained.partition_point(|it| *it < key);
            let used = self.explained[first..].partition_point(|it| *it == key) as i32;
            LedgerLine { count: line.count - used.min(line.count.max(0)), ..*line }
        };
        survey
            .graph
            .ledger(object)
            .iter()
            .map(less_explained)
            .filter(|line| line.count != 0)
            .collect()
    }
}
