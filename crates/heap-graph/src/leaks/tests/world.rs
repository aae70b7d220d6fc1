//! Heaps written out by hand. A stack is its frames, innermost first: `-[Node keep:] < main`.
//! Classes and functions whose names begin with `NS` are the platform's, and those with `xml` or `Fc`
//! are the system's.

use crate::leaks::*;
use crate::*;

#[derive(Default)]
pub struct World {
    graph: Builder,
    code: MadeUpCode,
    pub registrations: Vec<Registration>,
    pub first_own: u64,
}

#[derive(Default)]
struct MadeUpCode {
    frames: Vec<String>,
    /// Each has its innermost frame's number for an address.
    stacks: Vec<(Call, StackId)>,
    undone: Vec<StackId>,
}

fn module(name: &str) -> Module {
    if name.starts_with("NS") {
        Module::Platform(0)
    } else if name.starts_with("Fc") {
        Module::System { hides_pointers: true }
    } else if name.starts_with("xml") {
        Module::System { hides_pointers: false }
    } else {
        Module::Program
    }
}

fn call(frame: usize, text: &str) -> Call {
    let method = text.strip_prefix("-[").and_then(|it| it.strip_suffix(']')?.split_once(' '));
    let code = method.map(|(class, selector)| Code::Method {
        classes: [class.into()].into(),
        selector: selector.into(),
    });
    Call {
        address: frame as u64,
        function: frame as u64,
        module: module(text.trim_start_matches("-[")),
        is_own: !module(text.trim_start_matches("-[")).is_platform(),
        code: code.unwrap_or_default(),
    }
}

impl Program for MadeUpCode {
    fn split(&self, stack: StackId) -> Option<(&Call, StackId)> {
        let (call, callers) = self.stacks.get((stack.0 as usize).checked_sub(1)?)?;
        Some((call, *callers))
    }

    fn class(&self, name: &str) -> Class {
        Class {
            lineage: vec![name.into(), "NSObject".into()],
            module: module(name),
            is_own: !module(name).is_platform(),
            may_count_itself: false,
        }
    }

    /// Its name says what it is.
    fn ivar(&self, class: &str, name: &str) -> Option<Ivar> {
        let kind = match name {
            "_vector" => IvarKind::Member,
            "_storage" => IvarKind::Other,
            _ => IvarKind::Object,
        };
        Some(Ivar { declarer: class.into(), kind, has_setter: name == "_delegate" })
    }

    fn is_running(&self, call: &Call) -> bool {
        self.frames[call.address as usize].contains("Running")
    }

    fn may_run_unread(&self, call: &Call) -> bool {
        self.frames[call.address as usize].contains("Unread")
    }

    fn line(&self, call: &Call) -> String {
        self.frames[call.address as usize].clone()
    }

    fn has_ledgers(&self) -> bool {
        true
    }

    fn undone_retains(&self, object: &Node) -> &[StackId] {
        if object.serial == 0 { &self.undone } else { &[] }
    }

    fn module_of_global(&self, _: u64) -> Module {
        Module::Program
    }

    fn is_cancelled(&self, _: &Node) -> bool {
        false
    }
}

impl World {
    pub fn stack(&mut self, text: &str) -> StackId {
        let frames = &mut self.code.frames;
        let (innermost, callers) = text.split_once(" < ").unwrap_or((text, ""));
        let frame = frames.iter().position(|it| it == innermost).unwrap_or_else(|| {
            frames.push(innermost.into());
            frames.len() - 1
        });
        let callers = if callers.is_empty() { StackId::EMPTY } else { self.stack(callers) };
        let stacks = &mut self.code.stacks;
        let known = stacks.iter().position(|it| (it.0.address, it.1) == (frame as u64, callers));
        let place = known.unwrap_or_else(|| {
            stacks.push((call(frame, innermost), callers));
            stacks.len() - 1
        });
        StackId(place as u32 + 1)
    }

    /// It was allocated at `main`, and has one reference for each of `retains`.
    pub fn object(&mut self, class: &str, retains: &[&str]) -> NodeId {
        let kind = if class == "block" { NodeKind::Block } else { NodeKind::Object };
        let (name, stack, serial) =
            (self.graph.name(class), self.stack("main"), self.graph.node_count() as u64);
        let retain_count = retains.len() as u32;
        let id = self.graph.add_node(Node {
            serial,
            stack,
            retain_count,
            size: 16,
            ..Node::new(kind, name)
        });
        for alike in retains.chunk_by(|a, b| a == b) {
            let stack = self.stack(alike[0]);
            self.graph.add_ledger_line(id, LedgerLine { stack, count: alike.len() as i32 });
        }
        id
    }

    /// Of the first object.
    pub fn undo(&mut self, retain: &str) {
        let stack = self.stack(retain);
        self.code.undone.push(stack);
    }

    pub fn made_at(&mut self, object: NodeId, stack: &str) {
        self.graph.node_mut(object).stack = self.stack(stack);
    }

    pub fn memory(&mut self, name: &str) -> NodeId {
        let name = self.graph.name(name);
        self.graph.add_node(Node { size: 100, ..Node::new(NodeKind::Memory, name) })
    }

    pub fn root(&mut self, kind: RootKind, to: NodeId) {
        let root = self.graph.add_root(kind, "root");
        self.point(root, "", to);
    }

    pub fn pool(&mut self) -> NodeId {
        self.graph.add_root(RootKind::Pool, "pool")
    }

    pub fn dying(&mut self, object: NodeId) {
        let root = self.graph.add_root(RootKind::Registry, DYING);
        self.declare(root, "", object, Ownership::Likely);
    }

    pub fn point(&mut self, from: NodeId, ivar: &str, to: NodeId) {
        let is_memory = self.graph.node(to).kind == NodeKind::Memory;
        self.declare(
            from,
            ivar,
            to,
            if is_memory { Ownership::Likely } else { Ownership::Unknown },
        );
    }

    pub fn own(&mut self, from: NodeId, ivar: &str, to: NodeId) {
        self.declare(from, ivar, to, Ownership::Declared);
    }

    pub fn declare(&mut self, from: NodeId, ivar: &str, to: NodeId, ownership: Ownership) {
        let name = if ivar.is_empty() {
            EdgeName::Offset(0)
        } else {
            EdgeName::Ivar(self.graph.name(ivar))
        };
        self.graph.add_edge(from, Edge { to, name, ownership });
    }

    /// Gives `from` a buffer that points to `to`.
    pub fn buffer(&mut self, from: NodeId, ivar: &str, to: NodeId) -> NodeId {
        let memory = self.memory("malloc");
        self.point(from, ivar, memory);
        self.point(memory, "", to);
        memory
    }

    pub fn search<T>(self, question: impl FnOnce(&Search, &dyn Fn(StackId) -> String) -> T) -> T {
        let (mut graph, code) = (self.graph.finish(), self.code);
        let innermost = |stack: StackId| code.line(&code.stacks[stack.0 as usize - 1].0);
        question(&Search::new(&mut graph, &code, self.first_own), &innermost)
    }

    /// One line for each. What is held back has its reason in front.
    pub fn verdicts(self) -> Vec<String> {
        let registrations = self.registrations.clone();
        self.search(|search, innermost| {
            let (graph, mut lines) = (search.graph, Vec::new());
            let mut add = |verdict, line: String| match verdict {
                Verdict::HeldBack(doubt) => lines.push(format!("{doubt:?}: {line}")),
                _ => lines.push(line),
            };
            for it in search.cycles() {
                let kind = if it.verdict == Verdict::Warning { "unproven cycle" } else { "cycle" };
                add(it.verdict, format!("{kind} {} x{}", text(graph, &it.path), it.times));
            }
            for it in search.abandoned(&registrations) {
                add(it.verdict, format!("abandoned {} x{}", text(graph, &it.path), it.times));
            }
            for it in search.lost(Blindness { unread_threads: 0, excuses_running_functions: true })
            {
                let (class, place) = (graph.text(graph.node(it.node).name), innermost(it.stack));
                let held: u64 = it.holds.iter().map(|held| held.count).sum();
                add(it.verdict, format!("lost {class} at {place} x{} holding {held}", it.times));
            }
            lines
        })
    }
}

pub fn text(graph: &Graph, path: &Path) -> String {
    let step = |step: &Step| {
        let ivar = if let EdgeName::Ivar(name) = step.via { graph.text(name) } else { "" };
        let repeats = if step.repeats > 1 { format!("*{}", step.repeats) } else { String::new() };
        format!("{}{ivar}{repeats}", graph.text(graph.node(step.holder).name))
    };
    Vec::from_iter(path.steps.iter().map(step)).join(" ")
}
