//! Matching one object's outstanding retains with the pointers to it, the best evidence first.
//!
//! No more pointers own than the retain count allows. Where several have the same evidence for too
//! few retains, each only possibly owns.

use super::buffers::Pointer;
use super::evidence::Evidence;
use crate::{NodeId, Ownership, StackId};
use foldhash::HashSet;
use smallvec::SmallVec;

/// Most objects have one or two pointers and retains, which are then matched with no allocation.
pub type Few<T> = SmallVec<[T; 4]>;

/// What the same ivar, or the same table, does with the other objects that it points to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Habit {
    Borrows,
    Unknown,
    Owns,
    /// It is declared strong.
    Declared,
}

pub struct Candidate {
    pub pointer: Pointer,
    /// Roots all count as one holder.
    pub holder: Option<NodeId>,
    pub habit: Habit,
    /// Where its row of the evidence begins. Pointers that are alike share one.
    pub row: usize,
    /// Absent until it is decided.
    pub ownership: Option<Ownership>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Retain {
    pub stack: StackId,
    /// How many references have no proven or matched pointer, and how many of those have no other.
    pub unmatched: i32,
    pub left: i32,
    /// The object has made up for it by releasing itself, so it keeps nothing alive.
    pub is_undone: bool,
    /// Some pointer may own one of the unmatched references.
    pub may_be_held: bool,
}

#[derive(Default)]
pub struct Matching {
    pub candidates: Vec<Candidate>,
    pub retains: Vec<Retain>,
    /// Each row has an entry for each retain.
    pub evidence: Vec<Evidence>,
    /// How many references are left, beside those of the pointers that are declared strong.
    pub room: u32,
    /// How many references belong to one or another of the pointers that possibly own.
    pub shared: u32,
}

type Rank = (Evidence, Habit);
/// How near to a retain a pointer's holder was made.
pub type Closeness<'a> = &'a dyn Fn(Pointer, StackId) -> (usize, u64);

impl Matching {
    pub fn run(&mut self, closeness: Closeness) {
        let mut ranks = Few::new();
        for alike in self.candidates.chunk_by(|a, b| a.row == b.row) {
            for &evidence in &self.evidence[alike[0].row..][..self.retains.len()] {
                let rank = (evidence, alike[0].habit);
                if evidence >= Evidence::Nearby
                    && let Err(place) = ranks.binary_search(&rank)
                {
                    ranks.insert(place, rank);
                }
            }
        }
        ranks.iter().rev().for_each(|&rank| self.round(rank, closeness));
        for at in 0..self.candidates.len() {
            let is_declared = self.candidates[at].habit == Habit::Declared;
            if is_declared && self.room == 0 {
                // With no reference to spare, whatever retains are left are theirs.
                self.give(at, (Evidence::Against, Habit::Borrows), closeness);
            } else if !is_declared && self.room > 0 {
                for retain in Few::from_iter(self.wanted(at, (Evidence::Nothing, Habit::Borrows))) {
                    self.retains[retain].may_be_held = true;
                    self.candidates[at].ownership = Some(Ownership::Possible);
                }
            }
        }
    }

    /// The retains that are left, and for which an undecided candidate has at least that rank.
    fn wanted(&self, at: usize, rank: Rank) -> impl DoubleEndedIterator<Item = usize> {
        let Candidate { habit, row, ownership, .. } = &self.candidates[at];
        let evidence = &self.evidence[*row..][..self.retains.len()];
        (0..if ownership.is_none() { evidence.len() } else { 0 }).filter(move |&it| {
            let Retain { left, is_undone, .. } = self.retains[it];
            left > 0
                && (evidence[it], *habit) >= rank
                && (!is_undone || evidence[it] >= Evidence::Method)
        })
    }

    fn round(&mut self, rank: Rank, closeness: Closeness) {
        let all = 0..self.candidates.len();
        let mut firsts =
            Few::from_iter(all.clone().filter(|&at| self.wanted(at, rank).next().is_some()));
        // One retain may serve several pointers of one holder, as in an ordered set.
        let mut others = Few::new();
        if firsts.len() > 1 {
            let mut holders = HashSet::default();
            (firsts, others) =
                firsts.iter().copied().partition(|&at| holders.insert(self.candidates[at].holder));
        }
        let (mut winners, mut losers) = (Few::new(), Few::new());
        for (number, &at) in firsts.iter().chain(&others).enumerate() {
            match self.give(at, rank, closeness) {
                _ if rank.1 == Habit::Declared => {}
                Some(retain) if !self.retains[retain].is_undone => winners.push((at, retain)),
                None if number < firsts.len() => losers.push(at),
                _ => {}
            }
        }
        if !winners.is_empty() && winners.len() < all.len() {
            self.dispute(rank, &winners, &losers);
        }
    }

    /// A retain is nobody's for sure if an undecided pointer has as good a claim as its winner.
    fn dispute(&mut self, rank: Rank, winners: &[(usize, usize)], losers: &[usize]) {
        // An object's code may as well have taken the last reference for a variable, or a registry.
        let has_rivals = rank.0 < Evidence::Setter
            && self.room == 0
            && winners.iter().any(|it| self.candidates[it.0].holder.is_some());
        let mut won = Few::from_iter(winners.iter().map(|it| it.1));
        won.sort_unstable();
        won.dedup();
        let mut is_disputed = Few::from_elem(false, self.retains.len());
        for (at, candidate) in self.candidates.iter_mut().enumerate() {
            let Candidate { habit, row, ownership: ownership @ None, .. } = candidate else {
                continue;
            };
            let has_lost = losers.binary_search(&at).is_ok();
            let disputes = |&&it: &&usize| match self.evidence[*row + it] {
                Evidence::Variable | Evidence::Handed if has_rivals => *habit != Habit::Declared,
                evidence => has_lost && (self.room == 0 || (evidence, *habit) >= rank),
            };
            for &retain in won.iter().filter(disputes) {
                *ownership = Some(Ownership::Possible);
                is_disputed[retain] = true;
            }
        }
        for &(at, retain) in winners.iter().filter(|it| is_disputed[it.1]) {
            let before = self.candidates[at].ownership.replace(Ownership::Possible);
            self.retains[retain].unmatched += i32::from(before != Some(Ownership::Likely));
            (self.retains[retain].may_be_held, self.shared) = (true, self.shared + 1);
        }
    }

    fn give(&mut self, at: usize, rank: Rank, closeness: Closeness) -> Option<usize> {
        /// Among more retains than this, it is not worth finding the closest.
        const MOST_COMPARED: usize = 8;
        let Candidate { pointer, habit, .. } = self.candidates[at];
        let has_room =
            |&it: &usize| self.room > 0 || habit == Habit::Declared || self.retains[it].is_undone;
        let wanted = self.wanted(at, rank).rev().filter(has_room);
        let choice = SmallVec::<[_; MOST_COMPARED]>::from_iter(wanted.take(MOST_COMPARED));
        let chosen = match choice[..] {
            [only, ..] if choice.len() == 1 || self.candidates.len() == 1 => only,
            _ => *choice
                .iter()
                .rev()
                .max_by_key(|&&it| closeness(pointer, self.retains[it].stack))?,
        };
        let retain = &mut self.retains[chosen];
        let ownership = match rank.0 {
            _ if retain.is_undone => Ownership::Unknown,
            _ if habit == Habit::Declared => Ownership::Retained(retain.stack),
            Evidence::Nearby | Evidence::Variable => Ownership::Likely,
            _ => Ownership::Matched(retain.stack),
        };
        retain.left -= 1;
        retain.unmatched -= i32::from(ownership.retain().is_some());
        retain.may_be_held |= ownership == Ownership::Likely;
        self.room += u32::from(habit == Habit::Declared && retain.is_undone);
        self.room -= u32::from(habit != Habit::Declared && !retain.is_undone);
        self.candidates[at].ownership = Some(ownership);
        Some(chosen)
    }
}
