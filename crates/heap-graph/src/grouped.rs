//! A list for each node, with all the lists in one array.

use crate::model::NodeId;
use std::ops::Range;

#[derive(Clone, Debug, PartialEq)]
pub struct Grouped<T> {
    /// Where each node's items start, and then where the last node's end.
    starts: Vec<u32>,
    pub items: Vec<T>,
}

impl<T: Clone + Default> Grouped<T> {
    /// For items that can be listed twice, which takes less time and memory than [`Ungrouped`].
    pub fn collect<Items: Iterator<Item = (NodeId, T)>>(
        node_count: usize,
        list: impl Fn() -> Items,
    ) -> Self {
        // Each node's place is counted one further on, and moves back as its items are put there.
        let mut starts = vec![0u32; node_count + 2];
        list().for_each(|(owner, _)| starts[owner.index() + 2] += 1);
        for node in 1..=node_count {
            starts[node + 1] += starts[node];
        }
        let mut items = vec![T::default(); starts.pop().unwrap_or(0) as usize];
        list().for_each(|(owner, item)| {
            let next = &mut starts[owner.index() + 1];
            items[*next as usize] = item;
            *next += 1;
        });
        Self { starts, items }
    }
}

impl<T> Grouped<T> {
    pub fn range(&self, node: NodeId) -> Range<usize> {
        self.starts[node.index()] as usize..self.starts[node.index() + 1] as usize
    }

    pub fn of(&self, node: NodeId) -> &[T] {
        &self.items[self.range(node)]
    }

    /// Adds the list of one more node.
    pub fn push(&mut self, items: impl IntoIterator<Item = T>) {
        self.items.extend(items);
        self.starts.push(self.items.len() as u32);
    }

    pub fn of_mut(&mut self, node: NodeId) -> &mut [T] {
        let range = self.range(node);
        &mut self.items[range]
    }
}

/// Takes the items of a [`Grouped`] in any order.
#[derive(Debug)]
pub struct Ungrouped<T> {
    owners: Vec<u32>,
    items: Vec<T>,
}

impl<T> Default for Ungrouped<T> {
    fn default() -> Self {
        Ungrouped { owners: Vec::new(), items: Vec::new() }
    }
}

impl<T> Ungrouped<T> {
    pub fn push(&mut self, owner: NodeId, item: T) {
        self.owners.push(owner.0);
        self.items.push(item);
    }

    /// A stable counting sort, in place, since the edges are most of a graph's memory.
    pub fn group(self, node_count: usize) -> Grouped<T> {
        let Ungrouped { owners: mut places, mut items } = self;
        assert!(u32::try_from(items.len()).is_ok(), "a graph holds fewer than 2^32 edges");
        let mut starts = vec![0u32; node_count + 1];
        places.iter().for_each(|&owner| starts[owner as usize] += 1);
        for node in 0..node_count {
            starts[node + 1] += starts[node];
        }
        for place in places.iter_mut().rev() {
            let end = &mut starts[*place as usize];
            *end -= 1;
            *place = *end;
        }
        for index in 0..items.len() {
            while places[index] as usize != index {
                let place = places[index] as usize;
                items.swap(index, place);
                places.swap(index, place);
            }
        }
        Grouped { starts, items }
    }
}
