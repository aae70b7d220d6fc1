//! Random heaps, judged against what their maker knows of them.

use super::world::World;
use crate::leaks::{Blindness, Verdict};
use crate::{NodeId, Ownership, RootKind};
use proptest::prelude::*;

const OBJECTS: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Way {
    Declared,
    Setter,
    Array,
    /// It does not own, and nothing declares that.
    Plain,
    Weak,
}

#[derive(Clone, Debug)]
struct Heap {
    pointers: Vec<(usize, usize, Way)>,
    rooted: Vec<usize>,
    /// Each has a reference that nothing holds.
    leaked: Vec<usize>,
}

fn heaps() -> impl Strategy<Value = Heap> {
    use prop::collection::vec;
    let way =
        prop::sample::select(&[Way::Declared, Way::Setter, Way::Array, Way::Plain, Way::Weak]);
    (vec((0..OBJECTS, 0..OBJECTS, way), 0..24), vec(0..OBJECTS, 0..3), vec(0..OBJECTS, 0..2))
        .prop_map(|(pointers, rooted, leaked)| Heap { pointers, rooted, leaked })
}

impl Heap {
    fn owning(&self) -> impl Iterator<Item = (usize, usize, Way)> {
        self.pointers.iter().copied().filter(|it| !matches!(it.2, Way::Plain | Way::Weak))
    }

    fn reach(&self, starts: impl IntoIterator<Item = usize>) -> [bool; OBJECTS] {
        let mut is_reached = [false; OBJECTS];
        starts.into_iter().for_each(|start| is_reached[start] = true);
        for (from, to, _) in (0..OBJECTS).flat_map(|_| self.owning()) {
            is_reached[to] |= is_reached[from];
        }
        is_reached
    }

    fn is_in_cycle(&self, object: usize) -> bool {
        self.reach(self.owning().filter(|it| it.0 == object).map(|it| it.1))[object]
    }

    /// An object that would have no reference is given a root.
    fn build(&mut self) -> World {
        let unheld = (0..OBJECTS)
            .filter(|it| self.owning().all(|edge| edge.1 != *it) && !self.leaked.contains(it));
        self.rooted.extend(Vec::from_iter(unheld));
        let mut world = World::default();
        for object in 0..OBJECTS {
            let site = |(_, _, way)| match way {
                Way::Declared => "assign",
                Way::Setter => "-[Node setKept:]",
                _ => "-[NSArray addObject:]",
            };
            let mut retains = Vec::from_iter(self.owning().filter(|it| it.1 == object).map(site));
            retains.extend(self.rooted.iter().filter(|&&it| it == object).map(|_| "remember"));
            retains.extend(self.leaked.iter().filter(|&&it| it == object).map(|_| "leak"));
            retains.sort_unstable();
            world.object("Node", &retains);
        }
        for &(from, to, way) in &self.pointers {
            let (from, to) = (NodeId(from as u32), NodeId(to as u32));
            match way {
                Way::Declared => world.own(from, "_strong", to),
                Way::Setter => world.point(from, "_kept", to),
                Way::Plain => world.point(from, "_delegate", to),
                Way::Weak => world.declare(from, "_weak", to, Ownership::Never),
                Way::Array => {
                    let array = world.object("NSArray", &["assign"]);
                    world.own(from, "_array", array);
                    world.buffer(array, "_storage", to);
                }
            }
        }
        self.rooted.iter().for_each(|&object| world.root(RootKind::Global, NodeId(object as u32)));
        world
    }
}

proptest! {
    #[test]
    fn every_verdict_is_true_and_no_garbage_goes_untold(mut heap in heaps()) {
        let world = heap.build();
        let (cycles, lost) = world.search(|search, _| (search.cycles(), search.lost(Blindness::default())));
        let is_alive = heap.reach(heap.rooted.clone());
        let is_shown = |verdict| verdict <= Verdict::Warning;
        for step in cycles.iter().filter(|it| is_shown(it.verdict)).flat_map(|it| &it.path.steps).filter(|it| it.holder.index() < OBJECTS) {
            prop_assert!(!is_alive[step.holder.index()] && heap.is_in_cycle(step.holder.index()));
        }
        for object in lost.iter().filter(|it| is_shown(it.verdict)).map(|it| it.node.index()) {
            prop_assert!(!is_alive[object] && heap.leaked.contains(&object));
        }
        prop_assert!(!is_alive.contains(&false) || !cycles.is_empty() || !lost.is_empty());

        let may_be_held = heap.reach(heap.rooted.iter().chain(&heap.leaked).copied());
        let has_certain_cycle = (0..OBJECTS).any(|it| !may_be_held[it] && heap.is_in_cycle(it));
        prop_assert!(has_certain_cycle || cycles.iter().all(|it| it.verdict != Verdict::Error));
        prop_assert!(!has_certain_cycle || cycles.iter().any(|it| is_shown(it.verdict)));
    }
}
