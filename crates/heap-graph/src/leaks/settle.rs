//! Deciding which of a graph's pointers own their targets.

use super::claims::{Claim, Contest, Rooted, Seat};
use super::fit::{Field, Judge};
use super::keepers::{Keepers, Pointer, is_mapped, is_memory};
use super::program::Module;
use crate::{EdgeName, Graph, LedgerLine, Node, NodeId, NodeKind, Ownership, RootKind, StackId};
use foldhash::HashSet;

/// The pointers to each node, apart from those that never own.
struct Incoming {
    starts: Vec<u32>,
    pointers: Vec<Pointer>,
}

impl Incoming {
    fn new(graph: &Graph) -> Self {
        let all = || {
            let all = graph.ids().flat_map(|from| Pointer::all_of(graph, from));
            all.filter(|(_, edge)| edge.ownership != Ownership::Never)
        };
        let mut starts = vec![0u32; graph.node_count() + 2];
        all().for_each(|(_, edge)| starts[edge.to.index() + 2] += 1);
        (1..starts.len()).for_each(|node| starts[node] += starts[node - 1]);
        let blank = Pointer { from: NodeId(0), index: 0 };
        let mut pointers = vec![blank; starts[starts.len() - 1] as usize];
        for (pointer, edge) in all() {
            let next = &mut starts[edge.to.index() + 1];
            pointers[*next as usize] = pointer;
            *next += 1;
        }
        Self { starts, pointers }
    }

    fn to(&self, node: NodeId) -> &[Pointer] {
        &self.pointers[self.starts[node.index()] as usize..self.starts[node.index() + 1] as usize]
    }
}

/// Whether a pointer owns by declaration, and where it lies.
type Seated = (bool, Seat, Pointer);

fn are_alike(a: &Seated, b: &Seated) -> bool {
    (a.0, a.1) == (b.0, b.1)
}

struct Settler<'a, 'p> {
    judge: &'a mut Judge<'p>,
    keepers: &'a Keepers,
    owning_fields: HashSet<Field>,
}

/// Takes a graph in which a pointer to a counted node is `Unknown` unless it is declared, or a
/// retain is known to have been made for its very address.
pub fn settle(graph: &mut Graph, judge: &mut Judge) -> Keepers {
    let keepers = Keepers::find(graph, judge);
    let incoming = Incoming::new(graph);
    let mut settler = Settler { judge, keepers: &keepers, owning_fields: HashSet::default() };
    let (mut unsure, mut proved) = (Vec::new(), HashSet::default());
    for target in graph.ids() {
        if graph.node(target).kind.is_counted()
            && !settler.settle(graph, target, incoming.to(target), Some(&mut proved))
        {
            unsure.push(target);
        }
    }
    settler.owning_fields = proved;
    for target in unsure {
        settler.settle(graph, target, incoming.to(target), None);
    }
    keepers.cut_stale_pointers(graph);
    keepers
}

impl Settler<'_, '_> {
    /// Given a place to note the fields that are `proved`, it leaves an unsure case as it is, and
    /// returns false.
    fn settle(
        &mut self,
        graph: &mut Graph,
        target: NodeId,
        pointers: &[Pointer],
        proved: Option<&mut HashSet<Field>>,
    ) -> bool {
        let node = *graph.node(target);
        match (pointers, graph.ledger(target)) {
            ([], _) => return true,
            ([only], _) if matches!(only.edge(graph).ownership, Ownership::Retained(_)) => {
                return true;
            }
            (&[only], &[line]) if only.edge(graph).ownership == Ownership::Declared => {
                only.set(graph, Ownership::Retained(line.stack));
                return true;
            }
            _ => {}
        }
        let mut lines: Vec<_> =
            graph.ledger(target).iter().copied().filter(|it| it.count > 0).collect();
        lines.sort_unstable_by_key(|line| line.stack);
        let (mut room, mut seated) = (node.retain_count, Vec::new());
        for &pointer in pointers {
            let ownership = pointer.edge(graph).ownership;
            let is_pooled = graph.node(pointer.from).kind == NodeKind::Root(RootKind::Pool);
            match ownership {
                Ownership::Retained(stack) => use_up(&mut lines, stack),
                Ownership::Likely => continue,
                // Its retain left the ledger when it was autoreleased.
                _ if is_pooled => {}
                _ => seated.push((
                    ownership == Ownership::Declared,
                    self.seat(graph, pointer),
                    pointer,
                )),
            }
            room = room.saturating_sub(u32::from(ownership != Ownership::Unknown));
        }
        seated.sort_unstable();
        let (mut claims, is_unsure) = self.decide(graph, &node, &seated, lines.clone(), room);
        match proved {
            Some(_) if is_unsure => return false,
            Some(proved) => {
                let served = claims.iter().filter(|claim| !claim.retains.is_empty());
                proved.extend(served.flat_map(|claim| claim.seat.field));
            }
            // One retain may serve several pointers of one holder, as in an ordered set.
            None if is_unsure => {
                let mut holders = HashSet::default();
                let mut firsts = seated.clone();
                firsts.retain(|&(is_declared, seat, pointer)| {
                    is_declared
                        || seat.field.is_none()
                        || holders.insert(self.keepers.holder(pointer.from))
                });
                if firsts.len() < seated.len()
                    && let (fewer, false) = self.decide(graph, &node, &firsts, lines, room)
                    && fewer
                        .iter()
                        .all(|claim| claim.rest != Ownership::Likely || !claim.retains.is_empty())
                {
                    (seated, claims) = (firsts, fewer);
                }
            }
            None => {}
        }
        for (alike, claim) in seated.chunk_by(are_alike).zip(claims) {
            let each = |line: &LedgerLine| std::iter::repeat_n(line.stack, line.count as usize);
            let mut retains: Vec<_> = claim.retains.iter().flat_map(each).collect();
            for &(_, _, pointer) in alike {
                self.put_nearest_last(graph, pointer, &mut retains);
                pointer.set(graph, retains.pop().map_or(claim.rest, Ownership::Retained));
            }
        }
        true
    }

    /// Returns a claim for each run of pointers that are alike, and whether the outcome is unsure.
    fn decide(
        &mut self,
        graph: &Graph,
        target: &Node,
        seated: &[Seated],
        mut lines: Vec<LedgerLine>,
        room: u32,
    ) -> (Vec<Claim>, bool) {
        let claim = |alike: &[Seated]| {
            let (is_declared, seat, _) = alike[0];
            let rest = if is_declared { Ownership::Declared } else { Ownership::Unknown };
            Claim { seat, is_declared, pointers: alike.len() as u32, retains: Vec::new(), rest }
        };
        let mut claims: Vec<_> = seated.chunk_by(are_alike).map(claim).collect();
        let (judge, owning_fields, lines) = (&mut *self.judge, &self.owning_fields, &mut lines[..]);
        let is_unsure =
            Contest { graph, judge, target, owning_fields, lines, room }.decide(&mut claims);
        (claims, is_unsure)
    }

    /// Of two arrays that hold one object, each was probably filled near where it was made.
    fn put_nearest_last(&self, graph: &Graph, pointer: Pointer, retains: &mut [StackId]) {
        const MOST: usize = 8;
        if !(2..=MOST).contains(&retains.len()) || retains.iter().all(|it| *it == retains[0]) {
            return;
        }
        let program = self.judge.program;
        let made = program.calls(graph.node(self.keepers.holder(pointer.from)).stack);
        retains.sort_by_cached_key(|&retain| {
            let calls = program.calls(retain);
            let pairs = calls.iter().rev().zip(made.iter().rev());
            let distances = pairs.map(|(a, b)| a.address.abs_diff(b.address));
            let first_difference = distances.enumerate().find(|&(_, distance)| distance > 0);
            first_difference.map(|(shared, distance)| (shared, u64::MAX - distance))
        });
    }

    fn seat(&mut self, graph: &Graph, pointer: Pointer) -> Seat {
        let address_of = |pointer: Pointer| match pointer.edge(graph).name {
            EdgeName::Offset(offset) => graph.node(pointer.from).address + u64::from(offset),
            _ => graph.node(pointer.from).address,
        };
        let rooted = |pointer: Pointer, is_behind| match graph.node(pointer.from).kind {
            NodeKind::Root(RootKind::Stack) => Some(Rooted::Stack),
            NodeKind::Root(RootKind::ThreadLocal) => Some(Rooted::ThreadLocal),
            NodeKind::Root(RootKind::Global) if is_behind => {
                Some(Rooted::Behind(address_of(pointer)))
            }
            NodeKind::Root(RootKind::Global) => Some(Rooted::Global(address_of(pointer))),
            _ => None,
        };
        let field = |pointer: Pointer, is_in_memory| {
            Field::new(graph.node(pointer.from), pointer.edge(graph).name, is_in_memory)
        };
        if !is_memory(graph, pointer.from) {
            let field = field(pointer, false);
            let holder = graph.node(pointer.from);
            let is_undeclared = pointer.edge(graph).ownership == Ownership::Unknown;
            let is_library = is_undeclared
                && field.is_some()
                && self.judge.class(graph, holder.name).module != Module::Own;
            let origin = is_library.then(|| self.judge.origin(graph, holder, holder.stack));
            let maker = origin.filter(|it| !it.is_own()).and_then(|it| Some(it.taker()?.function));
            return Seat { field, is_open: field.is_none(), root: rooted(pointer, false), maker };
        }
        let (keeping, is_block) = (self.keepers.of(pointer.from), !is_mapped(graph, pointer.from));
        let root = keeping.variable.and_then(|variable| rooted(variable, is_block));
        // A mapping may be the allocator's, and then nearly everything leads to it.
        let is_kept = is_block || root.is_none() && !keeping.is_shared;
        let field = keeping.keeper.filter(|_| is_kept).and_then(|keeper| field(keeper, true));
        Seat {
            field,
            is_open: field.is_none() || self.keepers.is_open(graph, self.judge, pointer.from),
            root: root.filter(|&root| is_block || root != Rooted::ThreadLocal),
            maker: None,
        }
    }
}

/// Takes one retain off the line with that stack, among lines in the order of their stacks.
fn use_up(lines: &mut [LedgerLine], stack: StackId) {
    if let Ok(index) = lines.binary_search_by_key(&stack, |line| line.stack) {
        lines[index].count -= 1;
    }
}
