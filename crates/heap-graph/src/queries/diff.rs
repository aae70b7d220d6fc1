//! What a process made between two snapshots, and still has.

use super::routes::{Holder, Routes};
use super::sites::Sites;
use crate::IndexMap;
use crate::graph::Graph;
use crate::model::Node;
use crate::names::Name;
use crate::paths::Paths;
use crate::stacks::Frame;
use foldhash::HashMap;
use std::cmp::Reverse;

/// Names are those of the newer graph.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ClassChange {
    pub class: Name,
    /// How many of the older graph's are gone.
    pub gone: u64,
    /// Those that were made in between and are alive, the largest share first.
    pub origins: Vec<Origin>,
}

impl ClassChange {
    pub fn count(&self) -> u64 {
        self.origins.iter().map(|origin| origin.count).sum()
    }

    pub fn size(&self) -> u64 {
        self.origins.iter().map(|origin| origin.size).sum()
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Origin {
    pub site: Option<Frame>,
    pub holder: Option<Holder>,
    pub count: u64,
    pub size: u64,
}

fn counted(graph: &Graph) -> impl Iterator<Item = &Node> {
    graph.nodes.iter().filter(|node| node.kind.is_counted())
}

fn serials(graph: &Graph) -> impl Fn(&Node) -> bool {
    let mut serials: Vec<_> = counted(graph).map(|node| node.serial).collect();
    serials.sort_unstable();
    move |node| serials.binary_search(&node.serial).is_ok()
}

/// A change for each class with new instances.
pub fn diff(old: &Graph, new: &Graph) -> Vec<ClassChange> {
    let (is_in_old, is_in_new) = (serials(old), serials(new));
    let is_made =
        Vec::from_iter(new.nodes.iter().map(|node| node.kind.is_counted() && !is_in_old(node)));
    let routes = Routes::new(new, &Paths::new(new), is_made.clone());
    let sites = Sites::new(&new.stacks);

    let (mut origins, mut holders) = (IndexMap::default(), HashMap::default());
    for id in new.ids().filter(|id| is_made[id.index()]) {
        let (node, route) = (new.node(id), routes.of(id));
        let holder = route
            .and_then(|(route, _)| *holders.entry(route).or_insert_with(|| routes.holder(route)));
        let blank = Origin { site: sites.of(node.stack), holder, count: 0, size: 0 };
        let origin = origins.entry((node.name, blank.site, holder)).or_insert(blank);
        (origin.count, origin.size) = (origin.count + 1, origin.size + node.size);
    }
    origins.sort_by_key(|_, origin| Reverse((origin.size, origin.count)));

    let mut changes: IndexMap<Name, ClassChange> = IndexMap::default();
    for ((class, ..), origin) in origins {
        let change = changes.entry(class).or_insert(ClassChange { class, ..Default::default() });
        change.origins.push(origin);
    }
    for node in counted(old).filter(|node| !is_in_new(node)) {
        let class = new.names.find(old.text(node.name));
        if let Some(change) = class.and_then(|class| changes.get_mut(&class)) {
            change.gone += 1;
        }
    }
    changes.into_values().collect()
}
