//! The living objects, as the first nodes of a graph.

use super::copy::Original;
use super::undone::Finder;
use crate::check::process::ranges::{Ranges, Sorted};
use crate::check::record::event::Slot;
use crate::check::record::ledger::Bookkeeper;
use crate::check::record::stack::Stack;
use crate::check::record::{living, records};
use crate::memory::{inspect, root};
use crate::object::block::Block;
use crate::object::{Class, Object};
use crate::sys::table::{Map, new_map};
use arcrt_heap_graph::{Builder, LedgerLine, Name, Node, NodeId, NodeKind, StackId};

pub struct Objects {
    /// In the order of their addresses, which is that of their nodes.
    pub list: Vec<Object>,
    pub addresses: Sorted,
    /// Where each object's `stores` begin, and then where the last one's end.
    store_starts: Vec<u32>,
    /// The variables that the runtime has stored an object in, and where that happened.
    stores: Vec<(Slot, StackId)>,
    /// Sorted. The blocks that a library of the platform holds, and where it took them.
    library_retains: Vec<(NodeId, StackId)>,
    /// By the objects' addresses.
    undone: Map<u64, Vec<StackId>>,
    pub weak_variables: Map<usize, ()>,
    pub class_names: Map<Class, Name>,
}

/// Visits those that begin in `scope`, or all.
pub fn for_each(scope: Option<&Ranges>, mut visit: impl FnMut(Object, &records::Record)) {
    const STEP: usize = 1 << 16;
    let Some(scope) = scope else { return records::for_each(visit) };
    let windows =
        scope.iter().map(|part| part.start / STEP * STEP..part.end.next_multiple_of(STEP));
    for window in Ranges::from_iter(windows).iter().flat_map(|windows| windows.step_by(STEP)) {
        records::for_each_near(window, 0, |object, record| {
            let address = object.address();
            if address / STEP == window / STEP
                && scope.within(address..address + record.size()).next().is_some()
            {
                visit(object, record);
            }
        });
    }
}

impl Objects {
    /// `name_of_block` takes the address of a block's code.
    pub fn add_to(
        graph: &mut Builder,
        original: &Original,
        name_of_block: impl Fn(usize) -> String,
    ) -> Self {
        let scope = original.space.scope.as_ref();
        let is_alone = original.threads.iter().filter(|thread| thread.is_programs).count() == 1;
        let mut list = living::survey(is_alone, |living| {
            let mut list = Vec::new();
            for_each(scope, |object, record| {
                list.extend(living.class_of(object, record).map(|_| object))
            });
            list
        });
        let books = Bookkeeper::default();
        list.sort_unstable_by_key(|object| object.address());
        let addresses = Sorted::new(list.iter().map(|object| object.address()).collect());
        let (mut store_starts, mut stores, mut library_retains) = (vec![0], Vec::new(), Vec::new());
        let (mut weak_variables, mut class_names, mut block_names) =
            (new_map(), new_map(), new_map());
        let (mut finder, mut undone, mut lines) =
            (Finder::new(), new_map(), Vec::<LedgerLine>::new());
        for &object in &list {
            let (kind, name) = match Block::on_heap(object)
                .map(|block| block.layout().invoke.addr())
            {
                Some(code) => (
                    NodeKind::Block,
                    *block_names.entry(code).or_insert_with(|| graph.name(&name_of_block(code))),
                ),
                None => {
                    let class = object.class().visible();
                    (
                        NodeKind::Object,
                        *class_names.entry(class).or_insert_with(|| graph.name(&class.to_string())),
                    )
                }
            };
            let count = if root::is_deallocating(object) { 0 } else { root::retain_count(object) };
            let retain_count = count.try_into().unwrap_or(u32::MAX);
            let mut node =
                Node { address: object.address() as u64, retain_count, ..Node::new(kind, name) };
            records::with(object, |record| {
                (node.serial, node.size) = (record.serial(), record.size() as u64);
                node.stack = StackId(record.allocation().stack().asker().id());
                let (mut ledger, allocation) = (record.ledger(), record.allocation().stack());
                let made_up = finder.take_from(&mut ledger, object.class(), allocation);
                if !made_up.is_empty() {
                    undone
                        .insert(node.address, made_up.iter().map(|it| StackId(it.id())).collect());
                }
                for line in books.outstanding(ledger).lines() {
                    let stack = StackId(line.stack().id());
                    stores.extend(
                        line.event.slot().filter(|slot| !slot.is_local()).map(|slot| (slot, stack)),
                    );
                    lines.push(LedgerLine { stack, count: line.count });
                }
            });
            let id = graph.add_node(node);
            store_starts.push(stores.len() as u32);
            lines.sort_unstable_by_key(|line| line.stack);
            for alike in lines.chunk_by(|a, b| a.stack == b.stack) {
                let count = alike.iter().map(|line| line.count).fold(0, i32::saturating_add);
                graph.add_ledger_line(id, LedgerLine { count, ..alike[0] });
                if kind == NodeKind::Block && !Stack::from_id(alike[0].stack.0).is_own() {
                    library_retains.push((id, alike[0].stack));
                }
            }
            lines.clear();
            let isa = object.isa().load();
            if !isa.is_packed() || isa.is_weakly_referenced() {
                weak_variables.extend(
                    inspect::bookkeeping(object).weak_variables.into_iter().map(|it| (it, ())),
                );
            }
        }
        Self {
            list,
            addresses,
            store_starts,
            stores,
            library_retains,
            undone,
            weak_variables,
            class_names,
        }
    }

    pub fn into_undone_retains(self) -> Map<u64, Vec<StackId>> {
        self.undone
    }

    pub fn at(&self, address: usize) -> Option<NodeId> {
        let index =
            self.addresses.floor(address).filter(|&it| self.addresses.all()[it] == address)?;
        Some(NodeId(index as u32))
    }

    pub fn retains_by_libraries(&self, block: NodeId) -> &[(NodeId, StackId)] {
        let from = &self.library_retains[self.library_retains.partition_point(|it| it.0 < block)..];
        &from[..from.partition_point(|it| it.0 == block)]
    }

    /// The outstanding retain that was made for the variable at `address`.
    pub fn retain_for(&self, object: NodeId, address: usize) -> Option<StackId> {
        let (start, end) =
            (self.store_starts[object.index()], self.store_starts[object.index() + 1]);
        let stores = &self.stores[start as usize..end as usize];
        stores.iter().find(|(slot, _)| *slot == Slot::at(address)).map(|&(_, stack)| stack)
    }
}
