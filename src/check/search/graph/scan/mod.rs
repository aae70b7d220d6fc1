//! Finding pointers by looking: in objects, in roots, and in the plain memory that these lead to.

mod instances;

use super::glibc;
use super::objects::Objects;
use super::plain::{Piece, PlainMemory};
use super::roots::Root;
use crate::check::process::cpu::WORD;
use crate::check::process::ranges::Ranges;
use crate::check::process::space::Space;
use crate::check::record::symbols;
use crate::object::Class;
use crate::sys::sanitizer::peek;
use crate::sys::table::{Map, new_map};
use arcrt_heap_graph::leaks::MAPPED;
use arcrt_heap_graph::{Builder, Edge, EdgeName, Node, NodeId, NodeKind, Ownership, RootKind};
use std::collections::VecDeque;
use std::ops::Range;

pub struct Scanner<'a> {
    graph: Builder,
    space: &'a Space,
    objects: &'a Objects,
    plain: PlainMemory<'a>,
    /// The nodes of `__block` variables and of plain memory, by address. A block may begin where a
    /// part of a mapping does, so those have 1 added.
    nodes: Map<usize, NodeId>,
    unread_blocks: VecDeque<(NodeId, Range<usize>)>,
    unread_mappings: Vec<(NodeId, Range<usize>)>,
    fields: Map<(Class, usize, bool), (EdgeName, Ownership)>,
    code_on_stacks: Vec<usize>,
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
    /// It may be the allocator's own, which leads to every block, freed or not.
    Mapping,
}

impl<'a> Scanner<'a> {
    pub fn new(
        graph: Builder,
        space: &'a Space,
        objects: &'a Objects,
        plain: PlainMemory<'a>,
    ) -> Self {
        let (unread_blocks, unread_mappings, code_on_stacks) = Default::default();
        let (nodes, fields) = (new_map(), new_map());
        Self {
            graph,
            space,
            objects,
            plain,
            nodes,
            unread_blocks,
            unread_mappings,
            fields,
            code_on_stacks,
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
        root.memory.iter().for_each(|range| space.for_each_word(range.clone(), &mut visit));
        self.read_blocks_of_memory();
    }

    /// Takes all that is not known to be a block for a root.
    pub fn root_every_mapping(&mut self, name: &str) {
        let root = self.graph.add_root(RootKind::Registry, name);
        for (index, range) in self.plain.uncharted.clone().into_iter().enumerate() {
            if let Some(to) = self.node_of(Piece { range, is_block: false }) {
                let (name, ownership) = (EdgeName::Index(index as u32), Ownership::Likely);
                self.graph.add_edge(root, Edge { to, name, ownership });
            }
        }
    }

    fn read_blocks_of_memory(&mut self) {
        while let Some((id, range)) = self.unread_blocks.pop_front() {
            self.space.for_each_word_of_block(range.clone(), |address, value| {
                self.link_plain(id, range.start, (address, value), Source::Plain)
            });
        }
    }

    /// Must come last, so that it can leave out every block that is a node of its own.
    pub fn read_mappings(&mut self) {
        while !self.unread_mappings.is_empty() || !self.unread_blocks.is_empty() {
            self.read_blocks_of_memory();
            let Some((id, whole)) = self.unread_mappings.pop() else { break };
            let (mut used, mut resume) = (0, 0);
            let parts = self.space.used(whole.clone());
            for part in parts.iter().flat_map(|it| {
                it.clone().step_by(1 << 20).map(move |at| at..it.end.min(at + (1 << 20)))
            }) {
                for gap in self.nodes_in(part.clone()).gaps(part) {
                    used += gap.len();
                    for address in
                        (gap.start.next_multiple_of(WORD)..gap.end / WORD * WORD).step_by(WORD)
                    {
                        // SAFETY: it is in a part that can be read.
                        let value = unsafe { peek(address) };
                        resume = self.plain.end_of_dead_object(address, value).unwrap_or(resume);
                        if address >= resume {
                            self.link_plain(id, whole.start, (address, value), Source::Mapping);
                        }
                    }
                }
            }
            self.graph.node_mut(id).size = used as u64;
        }
    }

    fn nodes_in(&self, range: Range<usize>) -> Ranges {
        let first = self.objects.addresses.floor(range.start).unwrap_or(0);
        let nodes =
            (first..self.objects.list.len()).map(|index| self.graph.node(NodeId(index as u32)));
        let objects = nodes.map(|node| node.address as usize..(node.address + node.size) as usize);
        objects
            .take_while(|object| object.start < range.end)
            .chain(self.plain.blocks_in(range.clone()))
            .collect()
    }

    #[inline]
    fn link_plain(
        &mut self,
        from: NodeId,
        start: usize,
        (address, value): (usize, usize),
        source: Source,
    ) {
        if let Some(target) = self.target(value, source) {
            let offset = (address - start).try_into().unwrap_or(u32::MAX);
            self.link(from, address, target, EdgeName::Offset(offset), Ownership::Unknown);
        }
    }

    #[inline]
    fn target(&mut self, value: usize, source: Source) -> Option<Target> {
        self.space.mapping_at(value)?;
        if let Some(index) = self.objects.addresses.floor(value) {
            let (id, offset) = (NodeId(index as u32), value - self.objects.addresses.all()[index]);
            if offset == 0 {
                return Some(Target::Object(id));
            }
            let size = self.graph.node(id).size as usize;
            if offset < size {
                // An object's pointer into another, such as a substring's, comes with one to its start.
                let counts = source != Source::Object && !glibc::is_next_header(offset, size);
                return counts.then_some(Target::Counted(id));
            }
        }
        let piece = self.plain.piece_at(value, source != Source::Mapping)?;
        let id = self.node_of(piece)?;
        Some(if self.graph.node(id).kind == NodeKind::Cell {
            Target::Counted(id)
        } else {
            Target::Memory(id)
        })
    }

    fn node_of(&mut self, Piece { range, is_block }: Piece) -> Option<NodeId> {
        let key = range.start + usize::from(!is_block);
        if let Some(&known) = self.nodes.get(&key) {
            return Some(known);
        }
        if !self.space.is_in_scope(range.clone()) {
            return None;
        }
        let name = self.graph.name(if is_block { "malloc" } else { MAPPED });
        let (address, size) = (range.start as u64, range.len() as u64);
        let id = self.graph.add_node(Node { address, size, ..Node::new(NodeKind::Memory, name) });
        self.nodes.insert(key, id);
        if is_block {
            self.unread_blocks.push_back((id, range))
        } else {
            self.unread_mappings.push((id, range))
        }
        Some(id)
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
