//! Objects whose `dealloc` has returned without freeing them.

use super::components::flood;
use super::search::Search;
use crate::{Edge, NodeId, NodeKind, Ownership};

/// The name of the root that holds every object whose count has run out, so that what they point to
/// is not taken for lost.
pub const DYING: &str = "an unfinished dealloc";

impl Search<'_> {
    /// One that a root or the program's own objects still point to is left out: its `dealloc` may
    /// be running, or have put it on a list for reuse.
    pub fn half_dead(&self) -> Vec<NodeId> {
        let graph = self.graph;
        let Some(root) = graph
            .names
            .find(DYING)
            .and_then(|name| graph.roots().find(|&id| graph.node(id).name == name))
        else {
            return Vec::new();
        };
        let is_dying = |id| graph.node(id).kind.is_counted() && graph.node(id).retain_count == 0;
        let may_reuse = |holder| {
            graph.node(holder).kind != NodeKind::Object
                || is_dying(holder)
                || self.lookup.is_of_own_class(holder)
        };
        let follows = |from, edge: &Edge| {
            edge.ownership.may_own()
                || edge.ownership != Ownership::Never
                    && is_dying(edge.to)
                    && may_reuse(self.buffers.holder(from))
        };
        let mut is_kept = vec![false; graph.node_count()];
        flood(
            graph,
            &mut is_kept,
            self.sources.iter().copied().filter(|&id| id != root),
            follows,
            |_| {},
        );
        let dying = graph.edges(root).iter().map(|edge| edge.to);
        dying.filter(|&id| !is_kept[id.index()] && self.is_own(id)).collect()
    }
}
