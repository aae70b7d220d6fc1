//! The living objects, as the first nodes of a graph.

use super::index::Index;
use super::undone::Finder;
use crate::check::record::base;
use crate::check::record::event::Slot;
use crate::check::record::ledger::Bookkeeper;
use crate::check::record::records;
use crate::check::record::stack::Stack;
use crate::memory::inspect;
use crate::object::block::Block;
use crate::object::{Class, Object};
use crate::sys::table::{Map, new_map};
use arcrt_heap_graph::{Builder, LedgerLine, Name, Node, NodeId, NodeKind, StackId};

pub struct Objects {
    /// In the order of their addresses, which is that of their nodes.
    pub list: Vec<Object>,
    pub index: Index,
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

impl Objects {
    /// `list` is in the order of addresses. `name_of_block` takes the address of a block's code.
    pub fn add_to(
        graph: &mut Builder,
        list: Vec<Object>,
        name_of_block: impl Fn(usize) -> String,
    ) -> Self {
        let books = Bookkeeper::default();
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
            let count = base::retain_count(object);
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
        let size = |at| graph.node(NodeId(at as u32)).size as usize;
        Self {
            index: Index::new(list.len(), |at| list[at].address(), size),
            list,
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

    /// The one object that `address` may lie in, and the offset from its start.
    #[inline]
    pub fn near(&self, address: usize) -> Option<(NodeId, usize)> {
        let at = self.index.floor(address, |at| self.list[at].address())?;
        Some((NodeId(at as u32), address - self.list[at].address()))
    }

    pub fn at(&self, address: usize) -> Option<NodeId> {
        self.near(address).filter(|&(_, offset)| offset == 0).map(|(id, _)| id)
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
