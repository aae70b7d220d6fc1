//! Matching one object's outstanding retains with the pointers to it, the best evidence first.
//!
//! No more pointers own than the retain count allows. Where several have the same evidence for too
//! few retains, each only possibly owns.

use super::buffers::Pointer;
use super::evidence::Evidence;
use crate::{LedgerLine, NodeId, Ownership, StackId};
use foldhash::HashSet;

/// What the same ivar, or the same table, does with the other objects that it points to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Habit {
    Borrows,
    Unknown,
    Owns,
    /// It is declared strong.
    Declared,
}

/// Pointers that are alike in everything but their holders.
pub struct Claim {
    pub habit: Habit,
    /// For each retain.
    pub evidence: Vec<Evidence>,
    /// Those that are still undecided, each with its holder. Roots all count as one holder.
    pub pointers: Vec<(Pointer, Option<NodeId>)>,
    /// How many of them had a retain that the object has made up for by releasing itself.
    pub undone: usize,
}

/// Retains that have no proven or matched pointer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Unmatched {
    pub line: LedgerLine,
    /// Some pointer may own one of them.
    pub may_be_held: bool,
}

#[derive(Default)]
pub struct Matching {
    pub claims: Vec<Claim>,
    pub retains: Vec<Unmatched>,
    /// How many references are left, beside those of the pointers that are declared strong.
    pub room: u32,
    /// How many references belong to one or another of the pointers that possibly own.
    pub shared: u32,
    pub decided: Vec<(Pointer, Ownership)>,
    /// For each retain, how many of its references are shared, or only likely to have their owners.
    pub reserved: Vec<i32>,
}

type Rank = (Evidence, Habit);

impl Matching {
    /// `closeness` says how near to a retain a pointer's holder was made.
    pub fn run(&mut self, closeness: &mut dyn FnMut(Pointer, StackId) -> (usize, u64)) {
        self.reserved = vec![0; self.retains.len()];
        let ranks =
            self.claims.iter().flat_map(|claim| claim.evidence.iter().map(|&it| (it, claim.habit)));
        let mut ranks = Vec::from_iter(ranks.filter(|rank| rank.0 >= Evidence::Nearby));
        ranks.sort_unstable();
        ranks.dedup();
        for &rank in ranks.iter().rev() {
            for claim in 0..self.claims.len() {
                if self.claims[claim].habit == Habit::Declared {
                    self.give(claim, rank, |_| true, closeness);
                } else if self.room > 0 && self.wanted(claim, rank).next().is_some() {
                    self.compete(claim, rank, closeness);
                }
            }
        }
        for claim in 0..self.claims.len() {
            if self.claims[claim].habit == Habit::Declared {
                // With no reference to spare, whatever retains are left are theirs.
                if self.room == 0 {
                    self.give(claim, (Evidence::Against, Habit::Borrows), |_| true, closeness);
                }
            } else if self.room > 0 {
                let retains =
                    Vec::from_iter(self.wanted(claim, (Evidence::Nothing, Habit::Borrows)));
                if !retains.is_empty() {
                    self.doubt(&[claim], &retains);
                }
            }
        }
    }

    fn left(&self, retain: usize) -> i32 {
        self.retains[retain].line.count - self.reserved[retain]
    }

    /// The retains that are left, and for which the claim has at least that rank.
    fn wanted(&self, claim: usize, rank: Rank) -> impl Iterator<Item = usize> {
        let Claim { habit, evidence, pointers, undone } = &self.claims[claim];
        let fits =
            move |&retain: &usize| self.left(retain) > 0 && (evidence[retain], *habit) >= rank;
        (0..if pointers.len() > *undone { evidence.len() } else { 0 }).filter(fits)
    }

    /// Decides `first`, and every claim that wants the same retains as much.
    fn compete(
        &mut self,
        first: usize,
        rank: Rank,
        closeness: &mut dyn FnMut(Pointer, StackId) -> (usize, u64),
    ) {
        let undeclared =
            (0..self.claims.len()).filter(|&it| self.claims[it].habit != Habit::Declared);
        let (mut group, mut others) =
            (vec![first], Vec::from_iter(undeclared.filter(|&it| it != first)));
        let (mut is_wanted, mut next) = (vec![false; self.retains.len()], 0);
        while let Some(&claim) = group.get(next) {
            self.wanted(claim, rank).for_each(|retain| is_wanted[retain] = true);
            group
                .extend(others.extract_if(.., |it| self.wanted(*it, rank).any(|it| is_wanted[it])));
            next += 1;
        }
        let retains = Vec::from_iter((0..is_wanted.len()).filter(|&it| is_wanted[it]));
        let supply =
            retains.iter().map(|&it| self.left(it) as usize).sum::<usize>().min(self.room as usize);
        let pointers = |claims: &[usize]| {
            claims.iter().map(|&it| self.claims[it].pointers.len()).sum::<usize>()
        };

        // A method may have taken the reference for a variable, or handed it to a registry.
        let takes_any = |it| matches!(it, Evidence::Variable | Evidence::Handed);
        others
            .retain(|&claim| retains.iter().any(|&it| takes_any(self.claims[claim].evidence[it])));
        let has_rival = matches!(rank.0, Evidence::Method | Evidence::Member)
            && pointers(&others) > 0
            && self.room as usize <= pointers(&group);
        // One retain may serve several pointers of one holder, as in an ordered set.
        let is_short = pointers(&group) > supply;
        let holders = group.iter().flat_map(|&it| &self.claims[it].pointers).map(|it| it.1);
        if has_rival
            || group.iter().any(|&it| self.claims[it].undone > 0)
            || is_short && HashSet::from_iter(holders).len() > supply
        {
            let demand =
                group.iter().map(|&it| self.claims[it].pointers.len() - self.claims[it].undone);
            let mut taken = demand.sum::<usize>().min(supply) as i32;
            (self.room, self.shared) = (self.room - taken as u32, self.shared + taken as u32);
            for &retain in &retains {
                let part = self.left(retain).min(taken);
                (self.reserved[retain], taken) = (self.reserved[retain] + part, taken - part);
            }
            group.extend(others.into_iter().filter(|_| has_rival));
            return self.doubt(&group, &retains);
        }
        let mut served = HashSet::default();
        for claim in group {
            self.give(claim, rank, |holder| !is_short || served.insert(holder), closeness);
        }
    }

    fn doubt(&mut self, claims: &[usize], retains: &[usize]) {
        for &claim in claims {
            let pointers = self.claims[claim].pointers.drain(..);
            self.decided.extend(pointers.map(|(pointer, _)| (pointer, Ownership::Possible)));
        }
        retains.iter().for_each(|&retain| self.retains[retain].may_be_held = true);
    }

    /// Gives a retain to each of the claim's pointers whose holder is chosen, while they last.
    fn give(
        &mut self,
        claim: usize,
        rank: Rank,
        mut is_chosen: impl FnMut(Option<NodeId>) -> bool,
        closeness: &mut dyn FnMut(Pointer, StackId) -> (usize, u64),
    ) {
        /// Among more retains than this, it is not worth finding the closest.
        const MOST_COMPARED: usize = 8;
        let is_declared = self.claims[claim].habit == Habit::Declared;
        let mut retains = Vec::from_iter(self.wanted(claim, rank));
        let pointers = std::mem::take(&mut self.claims[claim].pointers);
        let is_choice = pointers.len() > 1 && retains.len() <= MOST_COMPARED;
        for (pointer, holder) in pointers {
            if retains.is_empty() || !is_declared && self.room == 0 || !is_chosen(holder) {
                self.claims[claim].pointers.push((pointer, holder));
                continue;
            }
            if is_choice && retains.len() > 1 {
                retains.sort_by_cached_key(|&it| closeness(pointer, self.retains[it].line.stack));
            }
            let retain = retains[retains.len() - 1];
            let Unmatched { line, may_be_held } = &mut self.retains[retain];
            let ownership = match rank.0 {
                _ if is_declared => Ownership::Retained(line.stack),
                Evidence::Member | Evidence::Method | Evidence::Setter => {
                    Ownership::Matched(line.stack)
                }
                _ => Ownership::Likely,
            };
            match ownership {
                Ownership::Likely => {
                    (*may_be_held, self.reserved[retain]) = (true, self.reserved[retain] + 1)
                }
                _ => line.count -= 1,
            }
            self.room -= u32::from(!is_declared);
            if self.left(retain) == 0 {
                retains.pop();
            }
            self.decided.push((pointer, ownership));
        }
    }
}
