//! Putting a snapshot together from the rows of a file. Nothing there is trusted: no count sizes
//! an allocation, and every index is checked before a graph is returned.

use super::format::{self, NODE_KINDS, Process, Snapshot};
use super::v8::{EDGE_WIDTH, NODE_WIDTH};
use crate::builder::Builder;
use crate::model::{Allocations, Edge, LedgerLine, Node, NodeId, NodeKind, Tally};
use crate::names::Name;
use crate::stacks::{Frame, StackId};
use std::collections::BTreeMap;

#[derive(Default)]
pub struct Parts {
    builder: Builder,
    contents: BTreeMap<NodeId, Name>,
    /// For each of the file's nodes, V8's first one included.
    edge_counts: Vec<u32>,
    /// The node whose edges are being read, and how many of them have been.
    holder: (usize, u32),
    /// The two ends of each edge, until its name and ownership are read.
    ends: Vec<(NodeId, NodeId)>,
    completed_nodes: usize,
    completed_edges: usize,
    last_name: Name,
    total_size: u64,
}

impl Parts {
    fn name(&mut self, number: u64) -> Option<Name> {
        let name = Name(narrow(number)?);
        self.last_name = self.last_name.max(name);
        Some(name)
    }

    fn node(&self, number: u64) -> Option<NodeId> {
        (number < self.builder.node_count() as u64).then_some(NodeId(number as u32))
    }

    fn stack(&self, number: u64) -> Option<StackId> {
        (number <= self.builder.stacks.iter().len() as u64).then_some(StackId(number as u32))
    }

    pub fn add_node(
        &mut self,
        [_, name, _, size, edges, trace, _]: [u64; NODE_WIDTH],
    ) -> Option<()> {
        self.edge_counts.push(narrow(edges)?);
        if self.edge_counts.len() > 1 {
            // So that no sum of sizes can overflow.
            self.total_size = self.total_size.checked_add(size)?;
            let stack = StackId(narrow(trace.checked_sub(1)?)?);
            let node = Node { size, stack, ..Node::new(NodeKind::Object, self.name(name)?) };
            self.builder.add_node(node);
        }
        Some(())
    }

    pub fn add_edge(&mut self, [_, _, place]: [u64; EDGE_WIDTH]) -> Option<()> {
        while self.holder.1 == *self.edge_counts.get(self.holder.0)? {
            self.holder = (self.holder.0 + 1, 0);
        }
        self.holder.1 += 1;
        let to = self.node((place / NODE_WIDTH as u64).checked_sub(1)?)?;
        if let Some(from) = self.holder.0.checked_sub(1) {
            self.ends.push((NodeId(from as u32), to));
        }
        Some(())
    }

    pub fn add_stack(&mut self, [callers, function, file, line, is_own]: [u64; 5]) -> Option<()> {
        let (function, file) = (self.name(function)?, self.name(file)?);
        let frame = Frame { function, file, line: narrow(line)?, is_own: is_own != 0 };
        let (callers, count) = (self.stack(callers)?, self.builder.stacks.iter().len());
        (self.builder.stacks.push(callers, frame).0 as usize > count).then_some(())
    }

    pub fn complete_node(&mut self, [kind, serial, address, count]: [u64; 4]) -> Option<()> {
        let id = self.node(self.completed_nodes as u64)?;
        self.completed_nodes += 1;
        let kind = *NODE_KINDS.get(narrow(kind)? as usize)?;
        self.stack(self.builder.node(id).stack.0.into())?;
        let node = self.builder.node_mut(id);
        *node = Node { kind, serial, address, retain_count: narrow(count)?, ..*node };
        Some(())
    }

    pub fn complete_edge(&mut self, [kind, name, owns, stack]: [u64; 4]) -> Option<()> {
        let (from, to) = *self.ends.get(self.completed_edges)?;
        self.completed_edges += 1;
        let name = format::decode_edge_name(narrow(kind)?, narrow(name)?)?;
        let ownership = format::decode_ownership(narrow(owns)?, self.stack(stack)?)?;
        self.last_name = self.last_name.max(name.text().unwrap_or_default());
        self.builder.add_edge(from, Edge { to, name, ownership });
        Some(())
    }

    pub fn add_ledger_line(&mut self, [node, stack, retains, releases]: [u64; 4]) -> Option<()> {
        let count = (i128::from(retains) - i128::from(releases)).try_into().ok()?;
        let (node, stack) = (self.node(node)?, self.stack(stack)?);
        self.builder.add_ledger_line(node, LedgerLine { stack, count });
        Some(())
    }

    pub fn add_tally(&mut self, [class, made, freed]: [u64; 3]) -> Option<()> {
        let class = self.name(class)?;
        self.builder.tallies.push(Tally { class, made, freed });
        Some(())
    }

    pub fn add_memory(&mut self, [stack, count, size]: [u64; 3]) -> Option<()> {
        self.total_size = self.total_size.checked_add(size)?.checked_add(count)?;
        self.builder.memory.push(Allocations { stack: self.stack(stack)?, count, size });
        Some(())
    }

    pub fn add_contents(&mut self, [node, text]: [u64; 2]) -> Option<()> {
        let (node, text) = (self.node(node)?, self.name(text)?);
        self.contents.insert(node, text);
        Some(())
    }

    pub fn finish(
        mut self,
        process: Process,
        strings: &[String],
    ) -> Result<Snapshot, &'static str> {
        let edge_count: usize = self.edge_counts.iter().skip(1).map(|&count| count as usize).sum();
        if (self.completed_nodes, self.completed_edges) != (self.builder.node_count(), edge_count) {
            return Err("its tables differ in length");
        }
        let mut numbered = strings.iter().zip(0..);
        if self.last_name.0 as usize >= strings.len()
            || !numbered.all(|(text, number)| self.builder.name(text) == Name(number))
        {
            return Err("a string is missing or repeated");
        }
        Ok(Snapshot { process, graph: self.builder.finish(), contents: self.contents })
    }
}

fn narrow(number: u64) -> Option<u32> {
    number.try_into().ok()
}
