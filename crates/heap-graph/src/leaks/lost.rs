//! Objects with a reference that has no holder, and plain memory that nothing points to.

use super::buffers::{Pointer, is_mapped, is_memory};
use super::components::{flood, for_each_component};
use super::matching::Few;
use super::program::{Call, Code, Module};
use super::route::Step;
use super::search::{Doubt, Holdings, REPEATS, Search, Verdict};
use crate::IndexMap;
use crate::{Edge, LedgerLine, NodeId, NodeKind, Ownership, StackId};
use foldhash::{HashMap, HashSet};
use std::rc::Rc;

/// A library's leak of so many bytes from one stack is the user's concern, however seldom it happened.
const LARGE: u64 = 1 << 20;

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
    /// Their own size, and what else they keep alive.
    pub bytes: u64,
    pub holds: Holdings,
}

impl Lost {
    /// With what they keep alive.
    pub fn total_bytes(&self) -> u64 {
        self.bytes + self.holds.iter().map(|held| held.bytes).sum::<u64>()
    }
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

/// What one stack has lost of one class. There may be millions, so it is small.
struct Loss {
    node: NodeId,
    times: u64,
    bytes: u64,
    holds: Holdings,
}

impl Search<'_> {
    pub fn lost(&self, blindness: Blindness) -> Vec<Lost> {
        let (graph, mut is_counted) = (self.graph, self.is_held.clone());
        let mut pointers = Vec::from_iter(Pointer::all(graph).filter(|(_, edge)| {
            matches!(edge.ownership, Ownership::Likely | Ownership::Possible)
                && !is_counted[edge.to.index()]
                && !is_memory(graph, edge.to)
        }));
        // One that is in use says more, so it comes last and stays.
        pointers.sort_by_key(|(pointer, _)| self.may_be_held[pointer.from.index()]);
        let pointers =
            HashMap::from_iter(pointers.into_iter().map(|(pointer, edge)| (edge.to, pointer)));

        let (mut by_stack, (heads, stays)) = (IndexMap::default(), self.heads());
        // What has a leak of its own will stay when its holder goes, and is a finding too.
        let follows = |from, edge: &Edge| self.keeps(from, edge) && !stays[edge.to.index()];
        let pooled = graph.roots().filter(|&id| graph.is_pool(id)).flat_map(|id| graph.edges(id));
        let pooled = pooled.map(|edge| edge.to).filter(|id| !stays[id.index()]);
        flood(graph, &mut is_counted, pooled, follows, |_| {});
        let mut held = Vec::new();
        for (node, is_lost) in heads.into_iter().rev() {
            held.clear();
            flood(graph, &mut is_counted, [node].into_iter(), follows, |id| held.push(id));
            if is_lost && !held.is_empty() {
                let stack =
                    self.suspects(node).first().map_or(graph.node(node).stack, |it| it.stack);
                let key = (graph.node(node).name, stack, self.may_be_held[node.index()]);
                let lost = by_stack.entry(key).or_insert_with(|| Loss {
                    node,
                    times: 0,
                    bytes: 0,
                    holds: Holdings::default(),
                });
                (lost.times, lost.bytes) = (lost.times + 1, lost.bytes + graph.node(node).size);
                held[1..].iter().for_each(|&id| lost.holds.add(graph, id, 1, graph.node(id).size));
            }
        }
        let (mut by_line, mut lines) = (IndexMap::<_, Lost>::default(), HashMap::default());
        for ((_, stack, _), loss) in by_stack {
            let pointer = pointers.get(&loss.node);
            let mut lost = self.describe(loss, stack, pointer);
            lost.verdict = self.verdict(&lost, blindness);
            // Only what will be shown is worth reading the debug information for.
            let place = match (lost.verdict, lost.culprit.as_ref().or(lost.taker.as_ref())) {
                (Verdict::Warning, Some(call)) => {
                    let line = || Rc::<str>::from(self.lookup.program.line(call));
                    (Some(Rc::clone(lines.entry(call.address).or_insert_with(line))), None)
                }
                _ => (None, lost.taker.as_ref().map(|call| call.address)),
            };
            let key = (graph.node(lost.node).name, place, lost.verdict);
            let Some(all) = by_line.get_mut(&key) else {
                by_line.insert(key, lost);
                continue;
            };
            (all.times, all.bytes) = (all.times + lost.times, all.bytes + lost.bytes);
            lost.holds.iter().for_each(|it| all.holds.add(graph, it.example, it.count, it.bytes));
        }
        by_line.into_values().collect()
    }

    /// Whether freeing `from` may free what the edge leads to. Plain memory releases nothing itself.
    fn keeps(&self, from: NodeId, edge: &Edge) -> bool {
        let is_in_object = self.graph.node(self.buffers.holder(from)).kind.is_counted();
        let is_sure = is_memory(self.graph, edge.to) || self.is_strong(from, edge);
        edge.ownership.may_own() && (is_in_object || is_sure)
    }

    /// The nodes that may be why others are alive, each after those that it keeps, with whether it is
    /// lost or else part of a cycle. Then which are lost whatever becomes of their holders.
    fn heads(&self) -> (Vec<(NodeId, bool)>, Vec<bool>) {
        let graph = self.graph;
        let (mut tangles, mut heads, mut stays) =
            (HashSet::default(), Vec::new(), vec![false; graph.node_count()]);
        self.for_each_tangle(|nodes| _ = tangles.insert(nodes[0]));
        // Memory has no count, so any pointer to it will do.
        let mut is_pointed_to = vec![false; graph.node_count()];
        let others = graph
            .ids()
            .filter(|&id| !is_memory(graph, id) || is_mapped(graph, id) || !self.is_own(id));
        flood(graph, &mut is_pointed_to, others, |_, edge| is_memory(graph, edge.to), |_| {});
        let may_be_lost = |&id: &NodeId| match graph.node(id).kind {
            NodeKind::Memory => !is_pointed_to[id.index()],
            kind => kind != NodeKind::Cell && self.surplus(id) > 0 && self.is_own(id),
        };
        let keeps = |from, edge: &Edge| self.keeps(from, edge);
        for_each_component(graph, &self.is_held, keeps, |nodes| {
            let candidates = Few::from_iter(nodes.iter().copied().filter(may_be_lost));
            let oldest = candidates.iter().map(|&id| graph.node(id).serial).min().unwrap_or(0);
            // How many possible owners each has among what it keeps alive itself.
            let mut inside = HashMap::<_, u32>::default();
            let edges = nodes.iter().flat_map(|&id| graph.edges(id));
            edges
                .filter(|it| it.ownership == Ownership::Possible)
                .for_each(|it| *inside.entry(it.to).or_default() += 1);
            for &id in candidates.iter().filter(|&&id| !is_memory(graph, id)) {
                let [sure, likely, possible] = self.owners(id);
                // A view's pointer to its window does not excuse the window.
                let is_outermost = likely == 0 && graph.node(id).serial == oldest;
                let excuses = possible - inside.get(&id).filter(|_| is_outermost).unwrap_or(&0);
                if graph.node(id).retain_count > sure + likely + excuses {
                    stays[id.index()] = true;
                    heads.push((id, true));
                }
            }
            let suspicion = |&id: &NodeId| {
                let is_own = self
                    .suspects(id)
                    .first()
                    .is_some_and(|it| self.lookup.origin(id, it.stack).is_own());
                (is_own, stays[id.index()], self.owners(id)[..2] == [0, 0], !graph.node(id).serial)
            };
            heads.extend(match nodes.iter().find(|id| tangles.contains(id)) {
                Some(&id) => Some((id, stays[id.index()])),
                None if candidates.len() == 1 => Some((candidates[0], true)),
                None => candidates.into_iter().max_by_key(suspicion).map(|id| (id, true)),
            });
        });
        (heads, stays)
    }

    /// The object's retains that have no sure holder, the most suspect first.
    fn suspects(&self, id: NodeId) -> Few<LedgerLine> {
        let mut retains =
            Few::from_iter(self.unmatched.of(id).iter().filter(|it| it.stack != StackId::EMPTY));
        retains.sort_by_key(|it| {
            let origin = self.lookup.origin(id, it.stack);
            (it.may_be_held, !origin.is_own(), origin.is_allocation, -it.unmatched)
        });
        retains.iter().map(|it| LedgerLine { stack: it.stack, count: it.unmatched }).collect()
    }

    fn describe(&self, loss: Loss, stack: StackId, pointer: Option<&Pointer>) -> Lost {
        let Loss { node, times, bytes, holds } = loss;
        let origin = self.lookup.origin(node, stack);
        // Under `--own`, the platform's calls that only pass it on are the user's too. A zone's
        // allocator, which has no exported name, may be the innermost.
        let passes_on = |at, call: &Call| match is_memory(self.graph, node) {
            true => call.code == Code::Creator || at == 0 && call.is_helper(),
            false => at < origin.taker && call.module.is_platform(),
        };
        let mut calls = origin.calls.enumerate();
        Lost {
            node,
            stack,
            taker: origin.taker().cloned(),
            culprit: calls
                .find(|&(at, call)| call.is_users() && !passes_on(at, call))
                .map(|it| it.1.clone()),
            unmatched: self.suspects(node).into_vec(),
            has_owners: self.surplus(node) < self.graph.node(node).retain_count,
            pointer: pointer.map(|&it| self.step(it)),
            verdict: Verdict::Warning,
            times,
            bytes,
            holds,
        }
    }

    fn verdict(&self, lost: &Lost, blindness: Blindness) -> Verdict {
        let origin = self.lookup.origin(lost.node, lost.stack);
        let is_running =
            |it| blindness.excuses_running_functions && self.lookup.program.is_running(it);
        // A C library may lose many blocks in one call, so that counts only if the user made it.
        let is_library =
            |call: &&Call| matches!(call.module, Module::System { .. }) || call.is_helper();
        let caller = origin.from_taker.into_iter().find(|it| !is_library(it));
        let repeats = lost.times >= REPEATS
            && match origin.module() {
                Some(Module::System { hides_pointers }) => {
                    !hides_pointers && caller.is_some_and(Call::is_users)
                }
                _ => lost.culprit.is_some(),
            };
        let is_large = lost.total_bytes() >= LARGE
            && lost.culprit.is_some()
            && !matches!(origin.module(), Some(Module::System { hides_pointers: true }));
        let mut objects = lost.holds.iter().map(|held| held.example).chain([lost.node]);
        let holds_own = objects.any(|id| self.lookup.is_of_own_class(id));
        Verdict::HeldBack(if self.may_be_held[lost.node.index()] {
            Doubt::PerhapsHeld
        } else if lost.times <= blindness.unread_threads
            || lost.times == 1 && origin.taker().is_some_and(is_running)
        {
            Doubt::Running
        } else if origin.is_in_class_setup() && !(repeats && origin.is_own()) {
            Doubt::ClassSetup
        } else if !origin.is_own()
            && (origin.is_in_main_nib() || !(repeats || is_large || holds_own))
        {
            Doubt::Library
        } else {
            return Verdict::Warning;
        })
    }
}
