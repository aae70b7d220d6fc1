//! What a snapshot has and a search for leaks does without: every stack by name, and the tallies.

use crate::check::record::stack::Stack;
use crate::check::record::{records, symbols};
use crate::class::registry;
use crate::object::ClassFlags;
use arcrt_heap_graph::{Frame, Graph, Name, Names, NodeKind, StackId, Stacks, Tally};
use std::collections::{BTreeMap, HashMap};

#[derive(Default)]
struct Namer {
    /// By the recorder's number. The two share their callers in the same way.
    stacks: Vec<Option<StackId>>,
    /// The frames at a return address, outermost first, and whether each only starts a thread.
    calls: HashMap<usize, Vec<(Frame, bool)>>,
}

pub fn name_stacks(graph: &mut Graph) {
    let mut namer = Namer::default();
    graph.map_stacks(|id, stacks, names| namer.convert(Stack::from_id(id.0), stacks, names));
}

impl Namer {
    fn known(&self, stack: Stack) -> Option<StackId> {
        self.stacks.get(stack.id() as usize).copied().flatten()
    }

    fn convert(&mut self, stack: Stack, stacks: &mut Stacks, names: &mut Names) -> StackId {
        let unknown: Vec<_> = stack.outwards().take_while(|&it| self.known(it).is_none()).collect();
        let mut named = stack.outwards().find_map(|it| self.known(it)).unwrap_or_default();
        for call in unknown.into_iter().rev() {
            let address = call.return_address();
            for &(frame, starts_thread) in
                &*self.calls.entry(address).or_insert_with(|| frames_at(address, names))
            {
                if named != StackId::EMPTY || !starts_thread {
                    named = stacks.push(named, frame);
                }
            }
            let place = call.id() as usize;
            self.stacks.resize(self.stacks.len().max(place + 1), None);
            self.stacks[place] = Some(named);
        }
        named
    }
}

fn frames_at(return_address: usize, names: &mut Names) -> Vec<(Frame, bool)> {
    let convert = |frame: symbols::Frame| {
        let function = frame.function.clone().unwrap_or_else(|| format!("{:#x}", frame.offset));
        let file = frame.file.as_deref().or(frame.module.as_deref()).unwrap_or_default();
        let (function, file) = (names.intern(&function), names.intern(file));
        let named =
            Frame { function, file, line: frame.line.unwrap_or(0), is_own: frame.rank() == 0 };
        (named, arcrt_symbols::without_start_up([&frame].into_iter()) == 0)
    };
    symbols::describe(return_address - 1).into_iter().rev().map(convert).collect()
}

/// Blocks have none, since they are freed as one class and listed by their functions.
pub fn add_tallies(graph: &mut Graph) {
    let mut counts: BTreeMap<Name, (u64, u64)> = BTreeMap::new();
    for node in graph.ids().map(|id| graph.node(id)).filter(|node| node.kind == NodeKind::Object) {
        counts.entry(node.name).or_default().0 += 1;
    }
    let freed: HashMap<_, _> = records::freed_by_class().into_iter().collect();
    for class in
        registry::all_linked().into_iter().filter(|class| !class.has(ClassFlags::HEAP_BLOCK))
    {
        if let Some(freed) = freed.get(&class.address()) {
            counts.entry(graph.names.intern(&class.to_string())).or_default().1 += freed;
        }
    }
    let tally = |(class, (alive, freed))| Tally { class, made: alive + freed, freed };
    graph.tallies = counts.into_iter().map(tally).collect();
}
