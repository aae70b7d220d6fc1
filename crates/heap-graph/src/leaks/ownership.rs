//! Deciding which of a graph's pointers own their targets.
//!
//! A first pass learns the habits of each ivar and table from all the objects that it points to. The
//! second uses them, where one object's evidence is not enough.

use super::buffers::{Buffers, Pointer};
use super::evidence::{Evidence, Field, Place};
use super::lookup::Lookup;
use super::matching::{Claim, Habit, Matching, Unmatched};
use crate::grouped::{Grouped, Ungrouped};
use crate::{Graph, LedgerLine, Name, Node, NodeId, NodeKind, Ownership, RootKind, StackId};
use foldhash::HashMap;

pub struct Settled {
    pub buffers: Buffers,
    pub unmatched: Grouped<Unmatched>,
    /// For each node, how many references surely belong to a pointer that possibly owns it.
    pub shared: HashMap<NodeId, u32>,
}

/// What has a habit.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Subject {
    Ivar(Field),
    /// Whether it retains depends on how it was set up.
    Table(NodeId),
}

/// How many of its pointers own, may own and cannot.
#[derive(Clone, Copy, Default)]
struct Record {
    owning: u64,
    doubtful: u64,
    borrowing: u64,
}

struct Settler<'a, 'p> {
    lookup: &'a mut Lookup<'p>,
    buffers: &'a Buffers,
    evidence: HashMap<(Place, StackId, Name, bool), Evidence>,
    records: HashMap<Subject, Record>,
}

/// Takes a graph in which a pointer to a counted node is `Unknown` unless it is declared, or a
/// retain was seen being stored at its very address.
pub fn settle(graph: &mut Graph, lookup: &mut Lookup) -> Settled {
    let buffers = Buffers::find(graph, lookup);
    let mut incoming = Ungrouped::default();
    for (pointer, edge) in graph.ids().flat_map(|from| Pointer::all_of(graph, from)) {
        if edge.ownership != Ownership::Never && graph.node(edge.to).kind.is_counted() {
            incoming.push(edge.to, pointer);
        }
    }
    let incoming = incoming.group(graph.node_count());
    let (evidence, records) = Default::default();
    let mut settler = Settler { lookup, buffers: &buffers, evidence, records };
    let (mut unmatched, mut shared) = (Ungrouped::default(), HashMap::default());
    let mut apply = |graph: &mut Graph, target, matching: Matching| {
        for (pointer, ownership) in matching.decided {
            graph.edges_mut(pointer.from)[pointer.index as usize].ownership = ownership;
        }
        for retain in matching.retains.into_iter().filter(|it| it.line.count > 0) {
            if matching.room > 0 || retain.may_be_held {
                unmatched.push(target, retain);
            }
        }
        if matching.shared > 0 {
            shared.insert(target, matching.shared);
        }
    };

    let (mut learned, mut postponed) = (HashMap::<_, Record>::default(), Vec::new());
    for target in graph.ids() {
        let (node, pointers) = (graph.node(target), incoming.of(target));
        // Most objects have one owner, which says so.
        if let (&[only], &[line], 1) = (pointers, graph.ledger(target), node.retain_count)
            && only.edge(graph).ownership.is_proven()
        {
            graph.edges_mut(only.from)[only.index as usize].ownership =
                Ownership::Retained(line.stack);
        } else if node.kind.is_counted() {
            let (mut matching, subjects) = settler.run(graph, target, pointers);
            matching.decided.sort_unstable_by_key(|it| it.0);
            for &(pointer, subject) in &subjects {
                let record = learned.entry(subject).or_default();
                let at = matching.decided.binary_search_by_key(&pointer, |it| it.0);
                match at.map(|at| matching.decided[at].1) {
                    Ok(Ownership::Matched(_)) => record.owning += 1,
                    Ok(_) => record.doubtful += 1,
                    Err(_) => record.borrowing += 1,
                }
            }
            match subjects.is_empty() {
                true => apply(graph, target, matching),
                false => postponed.push(target),
            }
        }
    }
    settler.records = learned;
    for target in postponed {
        let (matching, _) = settler.run(graph, target, incoming.of(target));
        apply(graph, target, matching);
    }
    buffers.weaken_outside_pointers(graph);
    Settled { buffers, unmatched: unmatched.group(graph.node_count()), shared }
}

impl Settler<'_, '_> {
    /// Also returns the pointers that have habits.
    fn run(
        &mut self,
        graph: &Graph,
        target: NodeId,
        pointers: &[Pointer],
    ) -> (Matching, Vec<(Pointer, Subject)>) {
        let node = graph.node(target);
        let ledger = if self.lookup.program.has_ledgers() { graph.ledger(target) } else { &[] };
        let mut retains = Vec::from_iter(ledger.iter().copied().filter(|it| it.count > 0));
        // They are given out from the end, and the allocation says least about who keeps the object.
        let order = |stack| (stack != node.stack, stack);
        retains.sort_unstable_by_key(|it| order(it.stack));
        let (mut room, mut placed, mut subjects) = (node.retain_count, Vec::new(), Vec::new());
        let mut declared = 0;
        for &pointer in pointers {
            let ownership = pointer.edge(graph).ownership;
            room = room.saturating_sub(ownership.is_proven().into());
            if let Ownership::Retained(stack) = ownership {
                if let Ok(at) = retains.binary_search_by_key(&order(stack), |it| order(it.stack)) {
                    retains[at].count -= 1;
                }
                continue;
            }
            // A pool's retain left the ledger when it was autoreleased.
            let is_pooled = graph.node(pointer.from).kind == NodeKind::Root(RootKind::Pool);
            if is_pooled || ownership == Ownership::Likely {
                continue;
            }
            let place = Place::of(graph, self.lookup, self.buffers, pointer);
            let mut habit = Habit::Unknown;
            if ownership == Ownership::Declared {
                (habit, declared) = (Habit::Declared, declared + 1);
            } else if let Some(subject) = self.subject(graph, place, pointer) {
                habit = self.habit(subject);
                subjects.push((pointer, subject));
            }
            placed.push((place, habit, pointer));
        }
        let recorded: i64 = retains.iter().map(|it| i64::from(it.count.max(0))).sum();
        if let Ok(count @ 1..) = i32::try_from(i64::from(room) + declared - recorded) {
            retains.insert(0, LedgerLine { stack: StackId::EMPTY, count });
        }

        placed.sort_unstable();
        let alike = || placed.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1));
        let mut claims =
            Vec::from_iter(alike().map(|alike| self.claim(graph, node, alike, &retains)));
        let mut disowned = Vec::new();
        for &undone in self.lookup.program.undone_retains(node) {
            let evidence = alike().map(|alike| self.evidence(graph, alike[0].0, node, undone));
            let open = evidence.zip(&mut claims).filter(|(_, it)| it.undone < it.pointers.len());
            if let Some((Evidence::Method | Evidence::Setter, claim)) = open.max_by_key(|it| it.0) {
                claim.undone += 1;
                if claim.habit == Habit::Declared {
                    disowned.extend(claim.pointers.pop().map(|it| (it.0, Ownership::Unknown)));
                    (claim.undone, room) = (0, node.retain_count.min(room + 1));
                }
            }
        }
        let retains =
            retains.into_iter().map(|line| Unmatched { line, may_be_held: false }).collect();
        let mut matching =
            Matching { claims, retains, room, decided: disowned, ..Matching::default() };
        matching.run(&mut |pointer, retain| self.closeness(graph, node, pointer, retain));
        (matching, subjects)
    }

    fn subject(&mut self, graph: &Graph, place: Place, pointer: Pointer) -> Option<Subject> {
        let holder = self.buffers.holder(pointer.from);
        match (place, self.lookup.class(graph, graph.node(holder).name).collection()) {
            (Place::Ivar(field, _), None) => Some(Subject::Ivar(field)),
            (Place::Storage(_), Some(it)) if !it.always_retains => Some(Subject::Table(holder)),
            _ => None,
        }
    }

    fn habit(&self, subject: Subject) -> Habit {
        let Record { owning, doubtful, borrowing } =
            self.records.get(&subject).copied().unwrap_or_default();
        match subject {
            // A table may retain its keys and not its values.
            Subject::Table(_) if owning > 0 => Habit::Owns,
            Subject::Table(_) if borrowing > 0 => Habit::Borrows,
            Subject::Ivar(_) if owning > borrowing => Habit::Owns,
            Subject::Ivar(_) if borrowing > 2 * (owning + doubtful) => Habit::Borrows,
            _ => Habit::Unknown,
        }
    }

    fn claim(
        &mut self,
        graph: &Graph,
        target: &Node,
        alike: &[(Place, Habit, Pointer)],
        retains: &[LedgerLine],
    ) -> Claim {
        let (place, habit, _) = alike[0];
        let is_ivar = matches!(place, Place::Ivar(..));
        let weigh =
            |line: &LedgerLine| match (self.evidence(graph, place, target, line.stack), habit) {
                (Evidence::Nothing, Habit::Borrows) => Evidence::Against,
                (Evidence::Nearby | Evidence::Member | Evidence::Method, Habit::Borrows) => {
                    Evidence::Nothing
                }
                (Evidence::Nothing, Habit::Owns) if is_ivar => Evidence::Nearby,
                (Evidence::Nearby, Habit::Owns) => Evidence::Member,
                (evidence, _) => evidence,
            };
        let evidence = retains.iter().map(weigh).collect();
        let with_holder = |&(_, _, pointer): &(Place, Habit, Pointer)| {
            let holder = self.buffers.holder(pointer.from);
            (pointer, Some(holder).filter(|&it| !graph.node(it).kind.is_root()))
        };
        Claim { habit, evidence, pointers: alike.iter().map(with_holder).collect(), undone: 0 }
    }

    fn evidence(
        &mut self,
        graph: &Graph,
        place: Place,
        target: &Node,
        retain: StackId,
    ) -> Evidence {
        let key = (place, retain, target.name, retain == target.stack);
        *self
            .evidence
            .entry(key)
            .or_insert_with(|| place.evidence(graph, self.lookup, target, retain))
    }

    /// Of two arrays that hold one object, each was probably filled near where it was made.
    fn closeness(
        &mut self,
        graph: &Graph,
        target: &Node,
        pointer: Pointer,
        retain: StackId,
    ) -> (usize, u64) {
        let holder = graph.node(self.buffers.holder(pointer.from));
        let made = self.lookup.origin(graph, holder, holder.stack);
        let retained = self.lookup.origin(graph, target, retain);
        let pairs = retained.calls.iter().rev().zip(made.calls.iter().rev());
        let distances = pairs.map(|(a, b)| a.address.abs_diff(b.address));
        let first_difference = distances.enumerate().find(|&(_, distance)| distance > 0);
        first_difference.map_or((usize::MAX, 0), |(shared, distance)| (shared, u64::MAX - distance))
    }
}
