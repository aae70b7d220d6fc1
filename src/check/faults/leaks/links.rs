//! Names for the steps of a path. Suppressions match them, so they must stay as they are.

use crate::check::record::stack::Stack;
use crate::check::record::symbols::{self, Frame};
use crate::check::report::Link;
use crate::check::search::graph::LoadedCode;
use arcrt_heap_graph::leaks::{Holding, IvarKind, Path, Program, Step};
use arcrt_heap_graph::{EdgeName, Graph, NodeId, NodeKind, RootKind, StackId};

pub struct Namer<'a> {
    pub graph: &'a Graph,
    pub code: &'a LoadedCode<'a>,
}

fn site(stack: StackId) -> Option<Frame> {
    symbols::site(Stack::from_id(stack.0))
}

/// The program's line, unless a library has made the reference for reasons of its own.
fn line_of_retain(retain: StackId) -> Option<Frame> {
    /// A call to a collection or a timer is no further from its retain than this.
    const MOST_CALLS: usize = 6;
    let stack = Stack::from_id(retain.0);
    match stack.outwards().take(MOST_CALLS).any(Stack::is_own) {
        true => site(retain),
        false => {
            symbols::describe(stack.return_address().checked_sub(1)?).pop().or_else(|| site(retain))
        }
    }
}

impl Namer<'_> {
    pub fn class(&self, id: NodeId) -> String {
        let node = self.graph.node(id);
        match node.kind {
            NodeKind::Block => "block".into(),
            NodeKind::Memory => "plain memory".into(),
            _ => self.graph.text(node.name).into(),
        }
    }

    pub fn noun(&self, id: NodeId) -> String {
        match self.graph.node(id).kind {
            NodeKind::Block => "a block".into(),
            _ => format!("an object of class {}", self.class(id)),
        }
    }

    pub fn links(&self, path: &Path) -> Vec<Link> {
        let more = || "more".to_owned();
        let rest = Link { class: more(), name: more(), repeats: path.omitted, ..Link::default() };
        path.steps
            .iter()
            .map(|step| self.link(step))
            .chain((path.omitted > 0).then_some(rest))
            .collect()
    }

    pub fn link(&self, step: &Step) -> Link {
        let (node, class) = (self.graph.node(step.holder), self.class(step.holder));
        let (mut origin, mut made_at) = (None, step.ownership.retain().and_then(line_of_retain));
        let plain = |name: String, via: &str| (name.clone(), via.to_owned(), name);
        let field = |field: String| (class.clone(), field.clone(), format!("{class}.{field}"));
        let (class, via, name) = match (node.kind, step.via) {
            (NodeKind::Root(RootKind::Global), EdgeName::Offset(offset)) => {
                let symbol = symbols::variable(node.address as usize + offset as usize);
                plain(symbol.unwrap_or(class.clone()), "global")
            }
            (NodeKind::Root(_), _) => plain(class.clone(), "root"),
            (NodeKind::Memory, _) => plain(class.clone(), "element"),
            (NodeKind::Cell, _) => plain(class.clone(), "value"),
            (_, EdgeName::Association(_)) => {
                (class.clone(), "association".into(), format!("{class} (association)"))
            }
            (NodeKind::Block, _) => {
                // Where a block is written says more than where it was copied, or than its helper.
                origin = self
                    .code
                    .code_of_block(node.address)
                    .and_then(|code| symbols::describe(code).pop());
                made_at = origin.clone();
                plain(class.clone(), "capture")
            }
            _ if let Some(collection) = self.collection(step) => plain(collection, "element"),
            (_, EdgeName::Ivar(name)) => field(self.graph.text(name).into()),
            (_, EdgeName::Offset(offset)) => field(format!("(byte {offset})")),
            _ => plain(class.clone(), "element"),
        };
        if node.kind == NodeKind::Object {
            origin = site(node.stack);
        }
        Link { class, via, name, repeats: step.repeats, site: origin, made_at }
    }

    /// `NSMutableArray`, for the step from a `GSMutableArray` to one of its elements.
    fn collection(&self, step: &Step) -> Option<String> {
        let name = self.graph.text(self.graph.node(step.holder).name);
        let class = self.code.class(name);
        let ivar = if let EdgeName::Ivar(ivar) = step.via {
            self.code.ivar(name, self.graph.text(ivar))
        } else {
            None
        };
        let declarer = ivar.as_ref().map_or(name, |ivar| &ivar.declarer);
        let is_storage = ivar.as_ref().is_none_or(|ivar| ivar.kind != IvarKind::Object);
        let is_foundations = ["GS", "NS", "_"].iter().any(|prefix| declarer.starts_with(prefix));
        let is_public = |name: &&String| name.starts_with("NS") && !name.starts_with("NSConcrete");
        class.collection().filter(|_| is_storage && is_foundations)?;
        class.lineage.iter().find(is_public).cloned()
    }

    pub fn text(links: &[Link], end: &str) -> String {
        let step = |link: &Link| match link.repeats {
            1 => format!("{} -> ", link.name),
            repeats => format!("{} (x{repeats}) -> ", link.name),
        };
        links.iter().map(step).collect::<String>() + end
    }

    pub fn text_of_cycle(links: &[Link]) -> String {
        Self::text(links, links.first().map_or("", |link| &link.class))
    }

    pub fn text_of_holding(&self, object: NodeId, holding: Option<&(Holding, Path)>) -> String {
        let Some((holding, path)) = holding else {
            return "no pointer owns it, so a release is missing".into();
        };
        let label = match holding {
            Holding::Root => "",
            Holding::Perhaps => "(perhaps) ",
            Holding::Lost => "(lost) ",
            Holding::Cycle => "(a cycle) ",
            Holding::BelowCycle => "(leaked) ",
        };
        format!("{label}{}", Self::text(&self.links(path), &self.class(object)))
    }
}
