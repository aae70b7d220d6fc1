//! Deciding which of a graph's pointers own their targets.
//!
//! A first pass learns the habits of each ivar and table from all the objects that it points to. The
//! second uses them, where one object's evidence is not enough.

use super::buffers::{Buffers, Pointer};
use super::evidence::{Evidence, Field, Place};
use super::lookup::{Answers, Lookup};
use super::matching::{Candidate, Habit, Matching, Retain};
use super::program::Program;
use crate::grouped::{Grouped, Ungrouped};
use crate::{Graph, NodeId, Ownership, StackId};
use foldhash::HashMap;
use std::rc::Rc;

pub struct Settled {
    pub answers: Rc<Answers>,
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

/// Where a pointer lies, its habit, and whether it is in its own target.
type Standing = (Place, Habit, bool);

struct Settler {
    buffers: Buffers,
    incoming: Grouped<Pointer>,
    /// How many of each one's pointers own, may own and cannot.
    records: HashMap<Subject, [u64; 3]>,
    /// Of the latest object, with each candidate's standing and subject. Their room is used again.
    matching: Matching,
    places: Vec<(Standing, Pointer, Option<Subject>)>,
    unmatched: Ungrouped<Retain>,
    shared: HashMap<NodeId, u32>,
}

/// Takes a graph in which a pointer to a counted node is `Unknown` unless it is declared, or a
/// retain was seen being stored at its very address.
pub fn settle(graph: &mut Graph, program: &dyn Program) -> Settled {
    let incoming = Grouped::collect(graph.node_count(), || {
        let pointers = Pointer::all(graph).filter(|it| it.1.ownership != Ownership::Never);
        pointers.map(|(pointer, edge)| (edge.to, pointer))
    });
    let answers = Rc::default();
    let buffers = Buffers::find(&Lookup::new(graph, program, &answers));
    let (records, matching, places, unmatched, shared) = Default::default();
    let mut settler = Settler { buffers, incoming, records, matching, places, unmatched, shared };
    let (mut records, mut postponed) = (HashMap::<_, [u64; 3]>::default(), Vec::new());
    for target in graph.ids() {
        if !graph.node(target).kind.is_counted() {
            continue;
        }
        settler.run(&Lookup::new(graph, program, &answers), target);
        if settler.places.iter().all(|it| it.2.is_none()) {
            settler.keep(graph, target);
            continue;
        }
        postponed.push(target);
        for (&(.., subject), candidate) in settler.places.iter().zip(&settler.matching.candidates) {
            let Some(subject) = subject else { continue };
            records.entry(subject).or_default()[match candidate.ownership {
                Some(Ownership::Matched(_)) => 0,
                Some(Ownership::Likely | Ownership::Possible) => 1,
                _ => 2,
            }] += 1;
        }
    }
    settler.records = records;
    for target in postponed {
        settler.run(&Lookup::new(graph, program, &answers), target);
        settler.keep(graph, target);
    }
    drop(settler.incoming);
    let Settler { buffers, unmatched, shared, .. } = settler;
    buffers.weaken_outside_pointers(graph);
    Settled { answers, buffers, unmatched: unmatched.group(graph.node_count()), shared }
}

impl Settler {
    fn run(&mut self, lookup: &Lookup, target: NodeId) {
        let (graph, program) = (lookup.graph, lookup.program);
        let node = graph.node(target);
        let ledger = graph.ledger(target).iter().filter(|it| it.count > 0 && program.has_ledgers());
        let retain = |stack, left| Retain { stack, unmatched: left, left, ..Retain::default() };
        self.matching.retains.clear();
        self.matching.retains.extend(ledger.clone().map(|it| retain(it.stack, it.count)));
        let recorded: i64 = ledger.map(|it| i64::from(it.count)).sum();
        let (mut room, mut unrecorded) =
            (node.retain_count, i64::from(node.retain_count) - recorded);
        self.places.clear();
        for &pointer in self.incoming.of(target) {
            let ownership = pointer.edge(graph).ownership;
            room = room.saturating_sub(ownership.is_proven().into());
            match ownership {
                Ownership::Retained(stack) => {
                    for retain in self.matching.retains.iter_mut().filter(|it| it.stack == stack) {
                        (retain.unmatched, retain.left) = (retain.unmatched - 1, retain.left - 1);
                    }
                }
                Ownership::Likely => {}
                // A pool's retain left the ledger when it was autoreleased.
                _ if graph.is_pool(pointer.from) => unrecorded -= 1,
                _ => {
                    let place = Place::of(lookup, &self.buffers, pointer);
                    let (subject, habit) = match ownership.is_proven() {
                        true => (None, Habit::Declared),
                        false => {
                            let subject = self.subject(lookup, place, pointer);
                            (subject, self.habit(subject))
                        }
                    };
                    self.places.push(((place, habit, pointer.from == target), pointer, subject));
                }
            }
        }
        let Matching { candidates, retains, evidence, .. } = &mut self.matching;
        if let Ok(count @ 1..) = i32::try_from(unrecorded) {
            retains.push(retain(StackId::EMPTY, count));
        }
        for &stack in program.undone_retains(node) {
            retains.push(Retain { stack, left: 1, is_undone: true, ..Retain::default() });
        }
        // They are given out from the end, and the allocation says least about who keeps the object.
        retains.sort_by_key(|it| it.stack != node.stack && it.stack != StackId::EMPTY);

        self.places.sort_unstable_by_key(|it| (it.0, it.1));
        candidates.clear();
        evidence.clear();
        for alike in self.places.chunk_by(|a, b| a.0 == b.0) {
            let ((place, habit, is_self), row) = (alike[0].0, evidence.len());
            let found = retains.iter().map(|it| lookup.evidence(place, target, it.stack));
            evidence.extend(found.map(|it| weigh(it, habit, is_self)));
            for &(_, pointer, _) in alike {
                let holder = Some(self.buffers.holder(pointer.from))
                    .filter(|&it| !graph.node(it).kind.is_root());
                candidates.push(Candidate { pointer, holder, habit, row, ownership: None });
            }
        }
        (self.matching.room, self.matching.shared) = (room, 0);
        // Of two arrays that hold one object, each was probably filled near where it was made.
        self.matching.run(&|pointer, retain| {
            lookup.closeness(retain, graph.node(self.buffers.holder(pointer.from)).stack)
        });
    }

    /// Makes the latest matching final. No other object's depends on the edges that this changes.
    fn keep(&mut self, graph: &mut Graph, target: NodeId) {
        let Matching { candidates, retains, room, shared, .. } = &self.matching;
        for candidate in candidates {
            if let Some(ownership) = candidate.ownership {
                candidate.pointer.set(graph, ownership);
            }
        }
        for &retain in retains {
            if retain.unmatched > 0 && (*room > 0 || retain.may_be_held) {
                self.unmatched.push(target, retain);
            }
        }
        if *shared > 0 {
            self.shared.insert(target, *shared);
        }
    }

    fn subject(&self, lookup: &Lookup, place: Place, pointer: Pointer) -> Option<Subject> {
        let holder = self.buffers.holder(pointer.from);
        match (place, lookup.collection(holder)) {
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
