//! Paths told by class, so that many that are alike become one *route*.
//!
//! When a path comes back to a class that it has passed, as in a list or a tree, the route goes
//! back to that place, and the steps between are kept aside as a loop.

use crate::IndexMap;
use crate::graph::Graph;
use crate::model::{EdgeName, NodeId, NodeKind};
use crate::names::Name;
use crate::paths::Paths;
use foldhash::HashMap;

/// Larger than that of any route that this one extends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RouteId(pub u32);

/// A class or a root, and the place in it from which a path goes on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Step {
    pub kind: NodeKind,
    pub name: Name,
    /// Never an index or an offset: those are all one `Element`.
    pub edge: EdgeName,
}

impl Step {
    pub fn new(graph: &Graph, holder: NodeId, edge: EdgeName) -> Step {
        let edge = if edge.text().is_some() { edge } else { EdgeName::Element(Name::EMPTY) };
        Step { kind: graph.node(holder).kind, name: graph.node(holder).name, edge }
    }

    fn is_in_container(self) -> bool {
        matches!(self.edge, EdgeName::Element(_)) && !self.kind.is_root()
    }
}

/// The end of a route, back to the last step that is not inside a container.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Holder {
    pub step: Step,
    /// The route's last step, if that is in a container.
    pub container: Option<Step>,
    /// Whether more containers lie between the two.
    pub is_nested: bool,
}

/// The route so far, the step from its end, and the class that the step leads to.
type Move = (Option<(RouteId, Step)>, Name, NodeKind);

pub struct Routes {
    /// Each move that a path makes, and the route that results. A move that makes a new route has
    /// that route's number, and any other closes a loop.
    moves: IndexMap<Move, RouteId>,
    /// For a route, the last move of each loop that comes back to it.
    loops: HashMap<RouteId, Vec<(RouteId, Step)>>,
    /// For each node, its route and the number of steps in its path.
    nodes: Vec<Option<(RouteId, u32)>>,
}

impl Routes {
    /// Finds the routes of the wanted nodes, and of those on the way to them.
    pub(super) fn new(graph: &Graph, paths: &Paths, mut is_wanted: Vec<bool>) -> Routes {
        for &id in paths.order.iter().rev() {
            if let Some((holder, _)) = paths.last_step(id).filter(|_| is_wanted[id.index()]) {
                is_wanted[holder.index()] = true;
            }
        }
        let nodes = vec![None; graph.node_count()];
        let mut routes = Routes { moves: IndexMap::default(), loops: HashMap::default(), nodes };
        for &id in paths.order.iter().filter(|id| is_wanted[id.index()]) {
            let (node, mut length) = (graph.node(id), 0);
            let from = paths.last_step(id).and_then(|(holder, edge)| {
                let (route, holders_length) = routes.nodes[holder.index()]?;
                length = holders_length + 1;
                Some((route, Step::new(graph, holder, edge)))
            });
            routes.nodes[id.index()] = Some((routes.follow((from, node.name, node.kind)), length));
        }
        routes
    }

    fn follow(&mut self, step: Move) -> RouteId {
        if let Some(&route) = self.moves.get(&step) {
            return route;
        }
        let start = self.start_of_loop(step);
        start.inspect(|&start| self.loops.entry(start).or_default().extend(step.0));
        let route = start.unwrap_or(RouteId(self.moves.len() as u32));
        self.moves.insert(step, route);
        route
    }

    /// Two arrays on a path have nothing to do with each other, unless only containers lie between.
    fn start_of_loop(&self, (from, name, kind): Move) -> Option<RouteId> {
        /// Keeps the search linear on a long route.
        const LONGEST_LOOP: usize = 64;
        let mut only_containers = true;
        let earlier = std::iter::successors(from, |&(route, _)| self.last_step(route));
        let found = earlier.take(LONGEST_LOOP).find(|(_, step)| {
            only_containers &= step.is_in_container();
            (step.name, step.kind) == (name, kind) && (only_containers || !step.is_in_container())
        });
        found.map(|(route, _)| route)
    }

    fn entry(&self, route: RouteId) -> Move {
        *self.moves.get_index(route.0 as usize).expect("a route has its move's number").0
    }

    /// The route's last step, and the route before it. A root's route has none.
    pub fn last_step(&self, route: RouteId) -> Option<(RouteId, Step)> {
        self.entry(route).0
    }

    /// The class or root at which the route ends.
    pub fn end(&self, route: RouteId) -> (Name, NodeKind) {
        let (_, name, kind) = self.entry(route);
        (name, kind)
    }

    /// Each step with the route before it, the last first.
    pub fn steps_back(&self, route: RouteId) -> impl Iterator<Item = (RouteId, Step)> {
        std::iter::successors(self.last_step(route), |&(before, _)| self.last_step(before))
    }

    /// A node's route, and how many steps its whole path has.
    pub fn of(&self, id: NodeId) -> Option<(RouteId, u32)> {
        self.nodes[id.index()]
    }

    pub fn holder(&self, route: RouteId) -> Option<Holder> {
        let mut steps = self.steps_back(route).map(|(_, step)| step).enumerate();
        let (containers, step) = steps.find(|(_, step)| !step.is_in_container())?;
        let container = self.last_step(route).map(|(_, last)| last).filter(|_| containers > 0);
        Some(Holder { step, container, is_nested: containers > 1 })
    }

    /// From the root onwards.
    pub fn steps(&self, route: RouteId) -> Vec<Step> {
        let mut steps: Vec<_> = self.steps_back(route).map(|(_, step)| step).collect();
        steps.reverse();
        steps
    }

    /// The steps of each loop that leads from the end of a route back to it.
    pub fn loops(&self, route: RouteId) -> impl Iterator<Item = Vec<Step>> {
        self.loops.get(&route).into_iter().flatten().map(move |&(from, last)| {
            let before = self.steps_back(from).take_while(|&(before, _)| before >= route);
            let mut steps: Vec<_> =
                [last].into_iter().chain(before.map(|(_, step)| step)).collect();
            steps.reverse();
            steps
        })
    }
}
