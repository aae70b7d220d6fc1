//! Graphs to test with.

use arcrt_heap_graph::snapshot::{Process, Snapshot, condense};
use arcrt_heap_graph::*;

/// Builds a graph from short descriptions.
#[derive(Default)]
pub struct Sketch(pub Builder);

impl Sketch {
    pub fn node(&mut self, kind: NodeKind, name: &str, size: u64) -> NodeId {
        let (name, number) = (self.0.name(name), self.0.node_count() as u64);
        let node =
            Node { size, address: 0x5600_0000_0000 + number * 0x100, ..Node::new(kind, name) };
        self.0.add_node(if kind.is_counted() {
            Node { serial: number, retain_count: 1, ..node }
        } else {
            node
        })
    }

    pub fn object(&mut self, class: &str, size: u64) -> NodeId {
        self.node(NodeKind::Object, class, size)
    }

    pub fn memory(&mut self, size: u64) -> NodeId {
        self.node(NodeKind::Memory, "(memory)", size)
    }

    pub fn global(&mut self, name: &str, to: NodeId) {
        self.root(RootKind::Global, name, to);
    }

    pub fn root(&mut self, kind: RootKind, name: &str, to: NodeId) {
        let root = self.0.add_root(kind, name);
        self.word(root, to);
    }

    pub fn edge(&mut self, from: NodeId, name: EdgeName, ownership: Ownership, to: NodeId) {
        self.0.add_edge(from, Edge { to, name, ownership });
    }

    pub fn ivar(&mut self, from: NodeId, name: &str, to: NodeId) {
        let name = EdgeName::Ivar(self.0.name(name));
        self.edge(from, name, Ownership::Declared, to);
    }

    pub fn word(&mut self, from: NodeId, to: NodeId) {
        self.edge(from, EdgeName::Offset(8), Ownership::Likely, to);
    }

    /// Outermost first. A frame is the program's own unless it is in `libbase.so`.
    pub fn stack(&mut self, frames: &[(&str, &str, u32)]) -> StackId {
        frames.iter().fold(StackId::EMPTY, |callers, &(function, file, line)| {
            let is_own = file != "libbase.so";
            let frame =
                Frame { function: self.0.name(function), file: self.0.name(file), line, is_own };
            self.0.stacks.push(callers, frame)
        })
    }

    pub fn finish(self) -> Graph {
        condense(self.0.finish())
    }
}

/// What `stored/version-1.heapsnapshot` holds. It has every kind of node, edge and evidence.
pub fn version_1() -> Snapshot {
    let mut sketch = Sketch::default();
    let main = ("main", "/src/server.m", 60);
    let accept = sketch.stack(&[
        main,
        ("-[Server accept]", "/src/server.m", 41),
        ("NSAllocate", "libbase.so", 0),
    ]);
    let add = sketch.stack(&[main, ("-[Registry add:]", "/src/server.m", 22)]);

    let registry = sketch.object("Registry", 32);
    sketch.global("sharedRegistry", registry);
    let (mut holder, mut ivar) = (registry, "_newest");
    for _ in 0..5 {
        let (session, buffer) = (sketch.object("Session", 48), sketch.memory(1000));
        sketch.0.node_mut(session).stack = accept;
        sketch.0.add_ledger_line(session, LedgerLine { stack: add, count: 1 });
        let (name, back) = (sketch.0.name(ivar), sketch.0.name("_registry"));
        sketch.edge(holder, EdgeName::Ivar(name), Ownership::Retained(add), session);
        sketch.edge(session, EdgeName::Ivar(back), Ownership::Never, registry);
        sketch.ivar(session, "_buffer", buffer);
        (holder, ivar) = (session, "_next");
    }
    sketch.0.add_ledger_line(registry, LedgerLine { stack: accept, count: -2 });

    let (array, items) = (sketch.object("Array", 24), sketch.memory(64));
    let (odd, text) = (sketch.object("Odd\"\\;&lt;\u{1b}[2J\né", 8), sketch.object("String", 40));
    sketch.ivar(registry, "_names", array);
    sketch.ivar(array, "_items", items);
    sketch.word(items, odd);
    sketch.word(items, text);

    let (block, cell) = (
        sketch.node(NodeKind::Block, "block in main", 40),
        sketch.node(NodeKind::Cell, "__block", 32),
    );
    let (key, capture, shared) =
        (sketch.0.name("kHandler"), sketch.0.name("total"), sketch.memory(500));
    sketch.edge(registry, EdgeName::Association(key), Ownership::Declared, block);
    sketch.edge(block, EdgeName::Capture(capture), Ownership::Declared, cell);
    sketch.word(cell, shared);
    sketch.word(text, shared);

    let pool = sketch.0.add_root(RootKind::Pool, "thread 1's pool");
    sketch.edge(pool, EdgeName::Index(7), Ownership::Declared, text);
    for (kind, name) in [
        (RootKind::ThreadLocal, "current"),
        (RootKind::Stack, "thread 1's stack"),
        (RootKind::Class, "class Registry"),
        (RootKind::Registry, "dispatch source"),
    ] {
        sketch.root(kind, name, text);
    }
    let lost = sketch.object("Lost", 16);
    sketch.0.node_mut(lost).serial = 1 << 40;
    sketch.edge(array, EdgeName::Offset(16), Ownership::Unknown, lost);

    for (class, made, freed) in [("Session", 12, 7), ("Request", 900, 900)] {
        let class = sketch.0.name(class);
        sketch.0.tallies.push(Tally { class, made, freed });
    }
    let mut graph = sketch.finish();
    graph.memory.clear();
    let contents = [(named(&graph, "String")[0], graph.names.intern("a \"secret\""))].into();
    let program = "/usr/bin/server".into();
    let process = Process {
        program,
        pid: 4242,
        started: 1_700_000_000_000_000,
        age: 2_500_000,
        has_ledgers: true,
    };
    Snapshot { process, graph, contents }
}

/// What `stored/version-2.heapsnapshot` holds: a cache, an object that it perhaps owns, and a cycle.
pub fn version_2() -> Snapshot {
    let mut sketch = Sketch::default();
    let fill = sketch.stack(&[("-[Cache fill]", "/src/cache.m", 9), ("strdup", "libbase.so", 0)]);
    let [cache, entry, guest, ring] =
        ["Cache", "Entry", "Guest", "Ring"].map(|class| sketch.object(class, 16));
    sketch.global("cache", cache);
    for (name, ownership, to) in [
        ("_last", Ownership::Possible, entry),
        ("_entry", Ownership::Matched(fill), entry),
        ("_guest", Ownership::Possible, guest),
    ] {
        let name = EdgeName::Ivar(sketch.0.name(name));
        sketch.edge(cache, name, ownership, to);
    }
    sketch.ivar(ring, "_next", ring);
    let [kept, lost] = [100, 2000].map(|size| sketch.memory(size));
    [kept, lost].into_iter().for_each(|block| sketch.0.node_mut(block).stack = fill);
    sketch.ivar(entry, "_text", kept);
    Snapshot { process: version_1().process, graph: sketch.finish(), contents: Default::default() }
}

pub fn named(graph: &Graph, name: &str) -> Vec<NodeId> {
    graph.ids().filter(|&id| graph.text(graph.node(id).name) == name).collect()
}
