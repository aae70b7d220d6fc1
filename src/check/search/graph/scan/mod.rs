//! Finding pointers by looking: in objects, in roots, and in the plain memory that these lead to.

mod instances;

use super::index::Sieve;
use super::objects::Objects;
use super::plain::PlainMemory;
use super::roots::Root;
use crate::check::process::blocks::{self, Block};
use crate::check::process::space::Space;
use crate::check::record::origin::Origin;
use crate::check::record::symbols;
use crate::object::Class;
use crate::sys::table::{Map, new_map};
use arcrt_heap_graph::leaks::MAPPED;
use arcrt_heap_graph::{
    Builder, Edge, EdgeName, Name, Node, NodeId, NodeKind, Ownership, RootKind, StackId,
};
use std::collections::VecDeque;
use std::ops::Range;

pub struct Scanner<'a> {
    graph: Builder,
    space: &'a Space,
    objects: &'a Objects,
    plain: PlainMemory,
    sieve: Sieve,
    /// For each plain block, once something has led to it. That of a `__block` variable is among them.
    block_nodes: Vec<Option<NodeId>>,
    /// By their starts.
    mapping_nodes: Map<usize, NodeId>,
    unread: VecDeque<NodeId>,
    fields: Map<(Class, usize, bool), (EdgeName, Ownership)>,
    code_on_stacks: Vec<usize>,
    /// The names of the two kinds of plain memory.
    malloc: Name,
    mapped: Name,
}

/// What a word has been found to point to.
#[derive(Clone, Copy)]
enum Target {
    Object(NodeId),
    /// The inside of an object, or a `__block` variable.
    Counted(NodeId),
    Memory(NodeId),
}

/// Where a word was found, as far as that bears on what it may mean.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Source {
    Object,
    Plain,
}

impl<'a> Scanner<'a> {
    pub fn new(
        mut graph: Builder,
        space: &'a Space,
        objects: &'a Objects,
        plain: PlainMemory,
    ) -> Self {
        let blocks = objects.index.spans().chain(plain.index.spans());
        Self {
            sieve: Sieve::new(blocks.chain(plain.mappings.within(0..usize::MAX))),
            malloc: graph.name("malloc"),
            mapped: graph.name(MAPPED),
            graph,
            space,
            objects,
            block_nodes: vec![None; plain.starts.len()],
            plain,
            mapping_nodes: new_map(),
            unread: VecDeque::new(),
            fields: new_map(),
            code_on_stacks: Vec::new(),
        }
    }

    /// Returns the graph, and the addresses of code that were found on stacks.
    pub fn finish(self) -> (Builder, Vec<usize>) {
        (self.graph, self.code_on_stacks)
    }

    /// With `by_symbol`, each global variable is a root of its own.
    pub fn read_root(&mut self, root: &Root, by_symbol: bool) {
        let start = root.memory.first().map_or(0, |range| range.start);
        let (space, mut latest) = (self.space, None::<(String, NodeId)>);
        let mut visit = |address: usize, value: usize| {
            if root.kind == RootKind::Stack && self.space.code.around(value).is_some() {
                self.code_on_stacks.push(value);
            }
            if root.counts_only_starts
                && blocks::at(value).is_none()
                && self.objects.at(value).is_none()
            {
                return;
            }
            let Some(target) = self.target(value, Source::Plain) else { return };
            let symbol = (by_symbol && root.kind == RootKind::Global)
                .then(|| symbols::variable(address))
                .flatten();
            let name = symbol.as_ref().unwrap_or(&root.name);
            if latest.as_ref().is_none_or(|(latest, _)| latest != name) {
                let id = self.graph.add_root(root.kind, name);
                self.graph.node_mut(id).address =
                    if symbol.is_some() { address } else { start } as u64;
                latest = Some((name.clone(), id));
            }
            if let Some((_, id)) = latest {
                let offset = (address as u64).saturating_sub(self.graph.node(id).address) as u32;
                self.link(id, address, target, EdgeName::Offset(offset), Ownership::Unknown);
            }
        };
        root.words.iter().for_each(|&value| visit(0, value));
        for range in &root.memory {
            space.for_each_word(range.clone(), &mut visit);
        }
        self.read_plain_memory();
    }

    /// Makes roots of the blocks that nothing has led to, but that may well be in use.
    pub fn read_blocks_held_unseen(&mut self) {
        let (mut root, mut count) = (None, 0);
        for index in 0..self.block_nodes.len() {
            let block =
                blocks::at(self.plain.starts[index]).filter(|_| self.block_nodes[index].is_none());
            if let Some(block) = block.filter(|&block| Origin::of(block).is_held_unseen()) {
                let name = "the runtime or the dynamic linker";
                let from =
                    *root.get_or_insert_with(|| self.graph.add_root(RootKind::Registry, name));
                let to = self.node_of_block(index, block);
                self.graph.add_edge(
                    from,
                    Edge { to, name: EdgeName::Index(count), ownership: Ownership::Likely },
                );
                count += 1;
                self.read_plain_memory();
            }
        }
    }

    /// Adds the blocks that nothing has led to. It must come last.
    pub fn read_lost_blocks(&mut self) {
        for index in 0..self.block_nodes.len() {
            if let (None, Some(block)) =
                (self.block_nodes[index], blocks::at(self.plain.starts[index]))
            {
                self.node_of_block(index, block);
            }
        }
        self.read_plain_memory();
    }

    fn read_plain_memory(&mut self) {
        let (space, mapped) = (self.space, self.mapped);
        while let Some(id) = self.unread.pop_front() {
            let Node { address, size, name, .. } = *self.graph.node(id);
            let range = address as usize..(address + size) as usize;
            let visit = |address: usize, value| {
                if let Some(target) = self.target(value, Source::Plain) {
                    let offset = (address - range.start).try_into().unwrap_or(u32::MAX);
                    self.link(id, address, target, EdgeName::Offset(offset), Ownership::Unknown);
                }
            };
            if name == mapped {
                self.graph.node_mut(id).size = space.for_each_word(range.clone(), visit) as u64;
            } else {
                space.for_each_word_of_block(range.clone(), visit);
            }
        }
    }

    #[inline(always)]
    fn target(&mut self, value: usize, source: Source) -> Option<Target> {
        if self.sieve.passes(value) { self.look_up(value, source) } else { None }
    }

    #[inline(never)]
    fn look_up(&mut self, value: usize, source: Source) -> Option<Target> {
        if let Some((id, offset)) = self.objects.near(value) {
            if offset == 0 {
                return Some(Target::Object(id));
            }
            let size = self.graph.node(id).size as usize;
            if offset < size {
                // An object's pointer into another, such as a substring's, comes with one to its start.
                return (source != Source::Object).then_some(Target::Counted(id));
            }
        }
        let id = match self.plain.block_at(value) {
            Some((index, block)) => self.node_of_block(index, block),
            None => self.node_of_mapping(self.plain.mappings.around(value)?),
        };
        Some(if self.graph.node(id).kind == NodeKind::Cell {
            Target::Counted(id)
        } else {
            Target::Memory(id)
        })
    }

    fn node_of_block(&mut self, index: usize, block: Block) -> NodeId {
        let id = self.block_nodes[index].unwrap_or_else(|| {
            let origin = Origin::of(block);
            let id =
                self.add_memory(self.malloc, block.range(), StackId(origin.moment().stack.id()));
            self.graph.node_mut(id).serial = origin.is_inherited().into();
            id
        });
        *self.block_nodes[index].insert(id)
    }

    fn node_of_mapping(&mut self, range: Range<usize>) -> NodeId {
        let known = self.mapping_nodes.get(&range.start).copied();
        let id =
            known.unwrap_or_else(|| self.add_memory(self.mapped, range.clone(), StackId::EMPTY));
        self.mapping_nodes.insert(range.start, id);
        id
    }

    fn add_memory(&mut self, name: Name, range: Range<usize>, stack: StackId) -> NodeId {
        let (address, size) = (range.start as u64, range.len() as u64);
        let id =
            self.graph.add_node(Node { address, size, stack, ..Node::new(NodeKind::Memory, name) });
        self.unread.push_back(id);
        id
    }

    /// The pointer is at `address`, and `declared` is what its declaration says.
    fn link(
        &mut self,
        from: NodeId,
        address: usize,
        target: Target,
        name: EdgeName,
        declared: Ownership,
    ) {
        let (to, ownership) = match target {
            Target::Memory(to) | Target::Counted(to) if to == from => return,
            Target::Object(to) if declared == Ownership::Never => (to, declared),
            Target::Object(to) => match self.objects.retain_for(to, address) {
                Some(stack) => (to, Ownership::Retained(stack)),
                None if self.objects.weak_variables.contains_key(&address) => {
                    (to, Ownership::Never)
                }
                None => (to, declared),
            },
            Target::Counted(to) => (to, declared),
            // An ivar for an object leads to plain memory only if it dangles, or if the runtime did
            // not allocate that object.
            Target::Memory(_) if declared == Ownership::Never => return,
            Target::Memory(to) => (to, Ownership::Likely),
        };
        self.graph.add_edge(from, Edge { to, name, ownership });
    }
}
