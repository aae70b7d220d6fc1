//! Heaps written out by hand. A stack is its frames, innermost first: `-[Node keep:] < main`.
//! Classes and functions whose names begin with `NS` are a library's.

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
    stacks: Vec<Vec<usize>>,
    undone: Vec<StackId>,
}

fn module(name: &str) -> Module {
    if name.starts_with("NS") { Module::Library(0) } else { Module::Own }
}

impl Program for MadeUpCode {
    fn calls(&self, stack: StackId) -> Vec<Call> {
        let call = |&frame: &usize| {
            let text = &self.frames[frame];
            let method =
                text.strip_prefix("-[").and_then(|it| it.strip_suffix(']')?.split_once(' '));
            let code = method.map(|(class, selector)| Code::Method {
                classes: [class.into()].into(),
                selector: selector.into(),
            });
            Call {
                address: frame as u64,
                function: frame as u64,
                module: module(text.trim_start_matches("-[")),
                code: code.unwrap_or_default(),
            }
        };
        self.stacks
            .get((stack.0 as usize).wrapping_sub(1))
            .into_iter()
            .flatten()
            .map(call)
            .collect()
    }

    fn class(&self, name: &str) -> Class {
        Class {
            lineage: vec![name.into(), "NSObject".into()],
            module: module(name),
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

    fn mentions(&self, call: &Call, _: u64) -> bool {
        self.frames[call.address as usize].contains("Current")
    }

    fn undone_retains(&self, object: &Node) -> &[StackId] {
        if object.serial == 0 { &self.undone } else { &[] }
    }

    fn is_foundations(&self, _: u64) -> bool {
        false
    }

    fn is_cancelled(&self, _: &Node) -> bool {
        false
    }
}

impl World {
    pub fn stack(&mut self, text: &str) -> StackId {
        fn intern<T: PartialEq>(list: &mut Vec<T>, item: T) -> usize {
            let place = list.iter().position(|it| *it == item).unwrap_or(list.len());
            list.extend((place == list.len()).then_some(item));
            place
        }
        let frames = text.split(" < ").map(|it| intern(&mut self.code.frames, it.into())).collect();
        StackId(intern(&mut self.code.stacks, frames) as u32 + 1)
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
        self.graph.add_node(Node::new(NodeKind::Memory, name))
    }

    pub fn root(&mut self, kind: RootKind, to: NodeId) {
        let root = self.graph.add_root(kind, "root");
        self.point(root, "", to);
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

    pub fn search<T>(
        self,
        question: impl FnOnce(&mut Search, &dyn Fn(StackId) -> String) -> T,
    ) -> T {
        let (mut graph, code) = (self.graph.finish(), self.code);
        let innermost = |stack: StackId| code.frames[code.stacks[stack.0 as usize - 1][0]].clone();
        question(&mut Search::new(&mut graph, &code, self.first_own), &innermost)
    }

    /// One line for each.
    pub fn verdicts(self) -> Vec<String> {
        let registrations = self.registrations.clone();
        self.search(|search, innermost| {
            let graph = search.graph();
            let class = |id| graph.text(graph.node(id).name);
            let cycles = search.cycles().into_iter().map(|it| {
                let kind = if it.is_certain { "cycle" } else { "doubtful cycle" };
                format!("{kind} {} x{}", text(graph, &it.path), it.times)
            });
            let abandoned = search.abandoned(&registrations).into_iter();
            let abandoned =
                abandoned.map(|it| format!("abandoned {} x{}", text(graph, &it.path), it.times));
            let blindness = Blindness { unread_threads: 0, excuses_running_functions: true };
            let lost = search.lost(blindness).into_iter().map(|it| {
                let held: u64 = it.holds.iter().map(|held| held.count).sum();
                format!(
                    "lost {} at {} x{} holding {held}",
                    class(it.object),
                    innermost(it.unbalanced[0].stack),
                    it.times
                )
            });
            cycles.chain(abandoned).chain(lost).collect()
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
