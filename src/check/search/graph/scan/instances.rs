//! The pointers in objects, blocks and `__block` variables.

use super::{Scanner, Source, Target};
use crate::check::process::cpu::WORD;
use crate::check::record::{captures, introspect};
use crate::check::search::graph::fields;
use crate::language::blocks::variable;
use crate::object::Class;
use crate::object::block::{Block, BlockLayout, HAS_HELPERS};
use crate::sys::sanitizer::peek;
use arcrt_heap_graph::{EdgeName, Node, NodeId, NodeKind, Ownership};

impl Scanner<'_> {
    pub fn read_objects(&mut self) {
        // Blocks come first, so that their `__block` variables are not taken for plain memory.
        for (index, &object) in self.objects.list.iter().enumerate() {
            Block::on_heap(object).inspect(|&block| self.read_block(NodeId(index as u32), block));
        }
        for (index, &object) in self.objects.list.iter().enumerate() {
            let id = NodeId(index as u32);
            let Node { kind, size, retain_count, .. } = *self.graph.node(id);
            let (start, class) = (object.address(), object.class().visible());
            let end = if kind == NodeKind::Object { start + size as usize } else { start };
            self.space.for_each_word_of_block(
                start + WORD..end.max(start + WORD),
                |address, value| {
                    if let Some(target) = self.target(value, Source::Object) {
                        let (name, ownership) =
                            self.field(class, address - start, matches!(target, Target::Memory(_)));
                        // A `dealloc` releases its ivars without clearing them.
                        let is_stale = retain_count == 0 && ownership == Ownership::Declared;
                        self.link(
                            id,
                            address,
                            target,
                            name,
                            if is_stale { Ownership::Unknown } else { ownership },
                        );
                    }
                },
            );
        }
        self.read_plain_memory();
    }

    /// All of a container's pointers to its memory go by one name, which is the `whole` ivar's.
    fn field(&mut self, class: Class, offset: usize, whole: bool) -> (EdgeName, Ownership) {
        if offset >= class.instance_size() {
            return (EdgeName::Offset(offset as u32), Ownership::Unknown);
        }
        *self.fields.entry((class, offset, whole)).or_insert_with(|| {
            match introspect::ivar_at(class, offset) {
                None => (EdgeName::Offset(offset as u32), Ownership::Unknown),
                Some((declarer, ivar)) => {
                    let name = self.graph.name(&introspect::field_name(
                        class,
                        if whole { ivar.offset() } else { offset },
                    ));
                    (EdgeName::Ivar(name), fields::ownership(declarer, ivar))
                }
            }
        })
    }

    fn read_block(&mut self, id: NodeId, block: Block) {
        let has_helpers = block.layout().flags & HAS_HELPERS != 0;
        let (owned, node) = (captures::owned(block), *self.graph.node(id));
        let first = block.object().address() + size_of::<BlockLayout>();
        // Its own word for its size is in the image that made it, which may have been closed.
        let end = (node.address + node.size) as usize;
        self.space.for_each_word_of_block(first..end, |address, value| {
            let index = ((address - first) / WORD) as u32;
            let cell = (has_helpers && !owned.contains(index))
                .then(|| self.cell_at(value, node))
                .flatten();
            let is_owned = cell.is_some() || has_helpers && owned.contains(index);
            if let Some(target) =
                cell.map(Target::Counted).or_else(|| self.target(value, Source::Object))
            {
                let name = EdgeName::Capture(self.graph.name(&format!("capture {index}")));
                self.link(
                    id,
                    address,
                    target,
                    name,
                    if is_owned { Ownership::Declared } else { Ownership::Unknown },
                );
            }
        });
    }

    /// The node of the `__block` variable at `address`, if there is one that owns an object.
    fn cell_at(&mut self, address: usize, block: Node) -> Option<NodeId> {
        let (index, memory) =
            self.plain.block_at(address).filter(|(_, it)| it.start() == address)?;
        if let Some(known) = self.block_nodes[index] {
            return Some(known).filter(|&it| self.graph.node(it).kind == NodeKind::Cell);
        }
        let size = Some(memory.size()).filter(|&size| size == size_of::<variable::ObjectCell>())?;
        // SAFETY: the block has that many words.
        let words = std::array::from_fn(|index| unsafe { peek(address + index * WORD) });
        let (count, value) = variable::strong_contents(address, words)?;
        let (kind, name, retain_count) =
            (NodeKind::Cell, self.graph.name("__block variable"), count as u32);
        let id = self.graph.add_node(Node {
            kind,
            name,
            address: address as u64,
            size: size as u64,
            retain_count,
            ..block
        });
        self.block_nodes[index] = Some(id);
        if let Some(object) = self.objects.at(value) {
            let name = EdgeName::Capture(self.graph.name("value"));
            self.link(id, address + size - WORD, Target::Object(object), name, Ownership::Declared);
        }
        Some(id)
    }
}
