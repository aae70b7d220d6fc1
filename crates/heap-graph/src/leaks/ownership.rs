//! Deciding which of a graph's pointers own their targets.
//!
//! A first pass learns the habits of each ivar and table from all the objects that it points to. The
//! second uses them, where one object's evidence is not enough.

use super::buffers::{Buffers, Pointer, is_pool};
use super::evidence::{Evidence, Field, Place};
use super::lookup::Lookup;
use super::matching::{Candidate, Habit, Matching, Retain};
use super::program::Program;
use crate::grouped::{Grouped, Ungrouped};
use crate::{Graph, NodeId, Ownership, StackId};
use foldhash::HashMap;
use std::rc::Rc;

pub struct Settled {
    pub buffers: Buffers,
    pub unmatched: Grouped<Retain>,
    /// For each node, how many references surely belong to a pointer that possibly owns it.
    pub shared: HashMap<NodeId, u32>,
}

/// What has a habit. Whether a table retains depends on how it was set up.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Subject {
    Ivar(Field),
    Table(NodeId),
}

struct Settler<'a> {
    lookup: Lookup<'a>,
    buffers: Buffers,
    incoming: Grouped<Pointer>,
    /// How many of each one's pointers own, may own and cannot.
    records: HashMap<Subject, [u64; 3]>,
}

/// Takes a graph in which a pointer to a counted node is `Unknown` unless it is declared, or a
/// retain was seen being stored at its very address.
pub fn settle(graph: &mut Graph, program: &dyn Program) -> Settled {
    let mut incoming = Ungrouped::default();
    for (pointer, edge) in Pointer::all(graph) {
        if edge.ownership != Ownership::Never && graph.node(edge.to).kind.is_counted() {
            incoming.push(edge.to, pointer);
        }
    }
    let (lookup, incoming) = (Lookup::new(graph, program), incoming.group(graph.node_count()));
    let buffers = Buffers::find(&lookup);
    let mut settler = Settler { lookup, buffers, incoming, records: HashMap::default() };
    let (mut decided, mut unmatched, mut shared) =
        (Vec::new(), Ungrouped::default(), HashMap::default());
    let mut keep = |target, matching: Matching| {
        decided
            .extend(matching.candidates.iter().filter_map(|it| Some((it.pointer, it.ownership?))));
        for retain in matching.retains {
            if retain.unmatched > 0 && (matching.room > 0 || retain.may_be_held) {
                unmatched.push(target, retain);
            }
        }
        if matching.shared > 0 {
            shared.insert(target, matching.shared);
        }
    };
    let (mut records, mut postponed) = (HashMap::<_, [u64; 3]>::default(), Vec::new());
    for target in graph.ids().filter(|&id| graph.node(id).kind.is_counted()) {
        let (matching, subjects) = settler.run(target);
        for &(at, subject) in &subjects {
            records.entry(subject).or_default()[match matching.candidates[at].ownership {
                Some(Ownership::Matched(_)) => 0,
                Some(Ownership::Likely | Ownership::Possible) => 1,
                _ => 2,
            }] += 1;
        }
        match subjects.is_empty() {
            true => keep(target, matching),
            false => postponed.push(target),
        }
    }
    settler.records = records;
    postponed.into_iter().for_each(|target| keep(target, settler.run(target).0));

    let buffers = settler.buffers;
    decided.into_iter().for_each(|(pointer, ownership)| pointer.set(graph, ownership));
    buffers.weaken_outside_pointers(graph);
    Settled { buffers, unmatched: unmatched.group(graph.node_count()), shared }
}

impl Settler<'_> {
    /// Also returns the candidates that have habits.
    fn run(&self, target: NodeId) -> (Matching, Vec<(usize, Subject)>) {
        let (graph, program) = (self.lookup.graph, self.lookup.program);
        let (node, mut places, mut stored) = (graph.node(target), Vec::new(), HashMap::default());
        let (mut room, mut unrecorded) = (node.retain_count, i64::from(node.retain_count));
        for &pointer in self.incoming.of(target) {
            let ownership = pointer.edge(graph).ownership;
            room = room.saturating_sub(ownership.is_proven().into());
            match ownership {
                Ownership::Retained(stack) => *stored.entry(stack).or_insert(0) += 1,
                Ownership::Likely => {}
                // A pool's retain left the ledger when it was autoreleased.
                _ if is_pool(graph, pointer.from) => unrecorded -= 1,
                _ => {
                    let place = Place::of(&self.lookup, &self.buffers, pointer);
                    let subject = self.subject(place, pointer).filter(|_| !ownership.is_proven());
                    let habit =
                        if ownership.is_proven() { Habit::Declared } else { self.habit(subject) };
                    places.push(((place, habit, pointer.from == target), pointer, subject));
                }
            }
        }
        let retain = |stack, left| Retain { stack, unmatched: left, left, ..Retain::default() };
        let ledger = graph.ledger(target).iter().filter(|it| it.count > 0 && program.has_ledgers());
        unrecorded -= ledger.clone().map(|it| i64::from(it.count)).sum::<i64>();
        let mut retains = Vec::from_iter(
            ledger.map(|it| retain(it.stack, it.count - stored.get(&it.stack).unwrap_or(&0))),
        );
        if let Ok(count @ 1..) = i32::try_from(unrecorded) {
            retains.push(retain(StackId::EMPTY, count));
        }
        let undone = program.undone_retains(node).iter();
        retains.extend(undone.map(|&stack| Retain {
            stack,
            left: 1,
            is_undone: true,
            ..Retain::default()
        }));
        // They are given out from the end, and the allocation says least about who keeps the object.
        retains.sort_by_key(|it| it.stack != node.stack && it.stack != StackId::EMPTY);

        places.sort_unstable_by_key(|it| (it.0, it.1));
        let mut candidates = Vec::new();
        for alike in places.chunk_by(|a, b| a.0 == b.0) {
            let (place, habit, is_self) = alike[0].0;
            let weigh =
                |it: &Retain| weigh(self.lookup.evidence(place, target, it.stack), habit, is_self);
            let evidence = Rc::from_iter(retains.iter().map(weigh));
            for &(_, pointer, _) in alike {
                let holder = Some(self.buffers.holder(pointer.from))
                    .filter(|&it| !graph.node(it).kind.is_root());
                candidates.push(Candidate {
                    pointer,
                    holder,
                    habit,
                    evidence: Rc::clone(&evidence),
                    ownership: None,
                });
            }
        }
        let mut matching = Matching { candidates, retains, room, shared: 0 };
        matching.run(&|pointer, retain| self.closeness(target, pointer, retain));
        (matching, places.iter().enumerate().filter_map(|(at, it)| Some((at, it.2?))).collect())
    }

    fn subject(&self, place: Place, pointer: Pointer) -> Option<Subject> {
        let holder = self.buffers.holder(pointer.from);
        match (place, self.lookup.class(holder).collection()) {
            (Place::Ivar(field, _), None) => Some(Subject::Ivar(field)),
            (Place::Storage(_), Some(it)) if !it.always_retains => Some(Subject::Table(holder)),
            _ => None,
        }
    }

    fn habit(&self, subject: Option<Subject>) -> Habit {
        match subject.and_then(|it| Some((it, *self.records.get(&it)?))) {
            // A table may retain its keys and not its values.
            Some((Subject::Table(_), [(1..), _, _])) => Habit::Owns,
            Some((Subject::Table(_), [_, _, (1..)])) => Habit::Borrows,
            Some((_, [owning, _, borrowing])) if owning > borrowing => Habit::Owns,
            Some((_, [owning, doubtful, borrowing])) if borrowing > 2 * (owning + doubtful) => {
                Habit::Borrows
            }
            _ => Habit::Unknown,
        }
    }

    /// Of two arrays that hold one object, each was probably filled near where it was made.
    fn closeness(&self, target: NodeId, pointer: Pointer, retain: StackId) -> (usize, u64) {
        let made = self.lookup.allocation(self.buffers.holder(pointer.from));
        let retained = self.lookup.origin(target, retain);
        let pairs = retained.calls.iter().rev().zip(made.calls.iter().rev());
        let mut distances = pairs.map(|(a, b)| a.address.abs_diff(b.address)).enumerate();
        distances.find(|it| it.1 > 0).map_or((0, 0), |(shared, distance)| (shared, !distance))
    }
}

fn weigh(evidence: Evidence, habit: Habit, is_self: bool) -> Evidence {
    match (evidence, habit) {
        (_, Habit::Declared) => evidence,
        // An object's pointer to itself, such as a window's first responder, seldom owns.
        (Evidence::Nothing | Evidence::Nearby, _) if is_self => Evidence::Against,
        (Evidence::Nothing, Habit::Borrows) => Evidence::Against,
        (Evidence::Nearby | Evidence::Member | Evidence::Method, Habit::Borrows) => {
            Evidence::Nothing
        }
        (Evidence::Nearby, Habit::Owns) => Evidence::Member,
        _ => evidence,
    }
}
