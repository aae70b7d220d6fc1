//! Which places for records are free. Neighbours are handed out in order, however they were freed, so
//! that objects which are made together have their records together.

pub const GROUP: usize = u64::BITS as usize;

pub struct Vacancies {
    /// A bit for each free place of each group.
    groups: Vec<u64>,
    /// The groups that have any. The last is drawn on.
    open: Vec<u32>,
}

impl Vacancies {
    pub const fn new() -> Self {
        Self { groups: Vec::new(), open: Vec::new() }
    }

    #[inline(always)]
    pub fn take(&mut self) -> Option<usize> {
        let group = *self.open.last()? as usize;
        let free = &mut self.groups[group];
        let place = group * GROUP + free.trailing_zeros() as usize;
        *free &= *free - 1;
        if *free == 0 {
            self.open.pop();
        }
        Some(place)
    }

    /// Adds a group, and takes its first place.
    pub fn grow_and_take(&mut self) -> usize {
        self.open.push(self.groups.len() as u32);
        self.groups.push(!1);
        (self.groups.len() - 1) * GROUP
    }

    #[inline(always)]
    pub fn add(&mut self, place: usize) {
        let free = &mut self.groups[place / GROUP];
        if *free == 0 {
            self.open.push((place / GROUP) as u32);
        }
        *free |= 1 << (place % GROUP);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_freed_place_is_handed_out_once_and_neighbours_in_order() {
        let mut vacancies = Vacancies::new();
        let mut take = || vacancies.take().unwrap_or_else(|| vacancies.grow_and_take());
        assert!((0..3 * GROUP).all(|place| take() == place));
        for place in [70, 3, 127, 64, 0] {
            vacancies.add(place);
        }
        assert_eq!(Vec::from_iter(std::iter::from_fn(|| vacancies.take())), [0, 3, 64, 70, 127]);
    }
}
