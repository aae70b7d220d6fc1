//! Objects whose `dealloc` has returned without freeing them.

use super::components::flood;
use super::lookup::Lookup;
use super::survey::Survey;
use crate::{Edge, NodeId, NodeKind, Ownership, RootKind};

/// The name of the root that holds every object whose count has run out, so that what they point to
/// is not taken for lost.
pub const DYING: &str = "an unfinished dealloc";

/// One that a root or the program's own objects still point to is left out: its `dealloc` may be
/// running, or have put it on a list for reuse.
pub fn find(survey: &Survey, lookup: &mut Lookup) -> Vec<NodeId> {
    let graph = survey.graph;
    let is_dying_root = |id| {
        let node = graph.node(id);
        node.kind == NodeKind::Root(RootKind::Registry) && graph.text(node.name) == DYING
    };
    let Some(root) = graph.roots().find(|&id| is_dying_root(id)) else { return Vec::new() };
    let is_dying = |id| graph.node(id).kind.is_counted() && graph.node(id).retain_count == 0;
    let follows = |from, edge: &Edge| {
        let holder = survey.buffers.holder(from);
        edge.ownership.may_own()
            || edge.ownership != Ownership::Never
                && is_dying(edge.to)
                && (graph.node(holder).kind != NodeKind::Object
                    || is_dying(holder)
                    || lookup.is_of_own_class(graph, holder))
    };
    let mut is_kept = vec![false; graph.node_count()];
    flood(graph, &mut is_kept, survey.sources().filter(|&id| id != root), follows, |_| {});
    let dying = graph.edges(root).iter().map(|edge| edge.to);
    dying.filter(|&id| !is_kept[id.index()] && survey.is_own(id)).collect()
}
