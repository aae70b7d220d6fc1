//! What keeps some objects alive.

use super::retained::Retained;
use super::routes::{RouteId, Routes, Step};
use super::sites::Sites;
use crate::IndexMap;
use crate::graph::Graph;
use crate::model::{NodeId, Ownership};
use crate::paths::Paths;
use crate::stacks::Frame;
use std::cmp::Reverse;
use std::hash::Hash;

/// The objects whose shortest paths follow one route.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Group {
    pub route: RouteId,
    pub count: u64,
    /// The steps in the longest of the paths, with its loops.
    pub longest: u32,
    pub example: NodeId,
}

/// Every list has its largest entry first.
pub struct Answer {
    pub routes: Routes,
    pub groups: Vec<Group>,
    pub size: u64,
    pub retained: u64,
    /// Owning pointers to the objects besides those on their shortest paths.
    pub other_owners: Vec<(Step, i64)>,
    /// Pointers that only possibly own them, on their shortest paths too.
    pub possible_owners: Vec<(Step, i64)>,
    /// Pointers to the objects that do not own them.
    pub bystanders: Vec<(Step, i64)>,
    pub allocations: Vec<(Option<Frame>, i64)>,
    /// Outstanding retains by site. Releases that cancelled no retain are negative.
    pub ledger: Vec<(Option<Frame>, i64)>,
}

impl Answer {
    /// The loops that a group's paths may take, each with the route at whose end it lies.
    pub fn loops(&self, group: &Group) -> Vec<(RouteId, Vec<Step>)> {
        let before = self.routes.steps_back(group.route).map(|(before, _)| before);
        let places: Vec<_> = [group.route].into_iter().chain(before).collect();
        if places.len() > group.longest as usize {
            return Vec::new();
        }
        let loops = |&place| self.routes.loops(place).map(move |steps| (place, steps));
        places.iter().rev().flat_map(loops).collect()
    }
}

pub fn why(graph: &Graph, objects: &[NodeId]) -> Answer {
    let mut is_wanted = vec![false; graph.node_count()];
    objects.iter().for_each(|id| is_wanted[id.index()] = true);
    let retained = Retained::new(graph).of_groups(1, |id| is_wanted[id.index()].then_some(0))[0];
    let paths = Paths::new(graph);
    let routes = Routes::new(graph, &paths, is_wanted.clone());

    let mut groups = IndexMap::default();
    for (example, (route, longest)) in objects.iter().filter_map(|&id| Some((id, routes.of(id)?))) {
        let group = groups.entry(route).or_insert(Group { route, count: 0, longest, example });
        (group.count, group.longest) = (group.count + 1, group.longest.max(longest));
    }
    let mut groups: Vec<_> = groups.into_values().collect();
    groups.sort_by_key(|group| (Reverse(group.count), group.longest));

    let pointers = |is_of_kind: fn(Ownership) -> bool| {
        let edges = graph.ids().flat_map(|id| graph.edges(id).iter().map(move |edge| (id, edge)));
        totals(edges.filter_map(|(id, edge)| {
            let is_listed = is_wanted[edge.to.index()]
                && is_of_kind(edge.ownership)
                && !(edge.ownership.owns() && paths.last_step(edge.to) == Some((id, edge.name)));
            is_listed.then(|| (Step::new(graph, id, edge.name), 1))
        }))
    };
    let sites = Sites::new(&graph.stacks);
    let lines = objects.iter().flat_map(|&id| graph.ledger(id));
    Answer {
        routes,
        groups,
        size: objects.iter().map(|&id| graph.node(id).size).sum(),
        retained,
        other_owners: pointers(Ownership::owns),
        possible_owners: pointers(|it| it == Ownership::Possible),
        bystanders: pointers(|it| !it.may_own()),
        allocations: totals(objects.iter().map(|&id| (sites.of(graph.node(id).stack), 1))),
        ledger: totals(lines.map(|line| (sites.of(line.stack), line.count.into()))),
    }
}

fn totals<Key: Hash + Eq>(counts: impl Iterator<Item = (Key, i64)>) -> Vec<(Key, i64)> {
    let mut totals = IndexMap::default();
    counts.for_each(|(key, count)| *totals.entry(key).or_default() += count);
    let mut totals: Vec<(Key, i64)> = totals.into_iter().filter(|total| total.1 != 0).collect();
    totals.sort_by_key(|total| Reverse(total.1.abs()));
    totals
}
