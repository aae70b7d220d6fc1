//! Sharing out one object's outstanding retains among the pointers to it.
//!
//! The retain count is the hard fact: no more pointers are proved to own than it allows. Where
//! several have an equal claim to too few retains, each is only likely to own.

use super::fit::{Field, Fit, Judge};
use super::program::Module;
use crate::{Graph, LedgerLine, Node, Ownership, StackId};
use foldhash::HashSet;

/// Where a pointer lies, as far as that bears on its claim.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Seat {
    /// Absent outside an object and the memory that it keeps.
    pub field: Option<Field>,
    /// Code other than the holder's may have put it there.
    pub is_open: bool,
    pub root: Option<Rooted>,
    /// For an ivar of a library's object, the function of a library that made the object.
    pub maker: Option<u64>,
}

/// How a root leads to a pointer with no object in between.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rooted {
    Stack,
    /// The pointer is the global at this address, or lies in a mapping that the global leads to.
    Global(u64),
    /// It is in a block from `malloc` that the global at this address leads to.
    Behind(u64),
    ThreadLocal,
}

/// Pointers that are alike in everything but their holders.
#[derive(Debug)]
pub struct Claim {
    pub seat: Seat,
    pub is_declared: bool,
    pub pointers: u32,
    /// The retains that it was given.
    pub retains: Vec<LedgerLine>,
    /// For the pointers that those do not cover.
    pub rest: Ownership,
}

pub struct Contest<'a, 'p> {
    pub graph: &'a Graph,
    pub judge: &'a mut Judge<'p>,
    pub target: &'a Node,
    /// The fields that have been proved to own other objects.
    pub owning_fields: &'a HashSet<Field>,
    /// The retains that no pointer has been given yet.
    pub lines: &'a mut [LedgerLine],
    /// How much of the count they have to explain.
    pub room: u32,
}

fn unsettled(claims: &mut [Claim], room: u32) -> impl Iterator<Item = &mut Claim> {
    claims.iter_mut().filter(move |claim| claim.rest == Ownership::Unknown && room > 0)
}

impl Contest<'_, '_> {
    /// Returns whether knowing more fields to own could change the outcome.
    pub fn decide(&mut self, claims: &mut [Claim]) -> bool {
        let roots: Vec<_> = claims.iter().filter_map(|claim| claim.seat.root).collect();
        for &undone in self.judge.program.undone_retains(self.target) {
            for claim in unsettled(claims, self.room) {
                let fit = claim
                    .seat
                    .field
                    .map(|field| self.judge.fit(self.graph, field, self.target, undone));
                claim.rest = if fit >= Some(Fit::Direct) { Ownership::Likely } else { claim.rest };
            }
        }
        let mut is_unsure = false;
        for fit in [Fit::Named, Fit::Direct, Fit::Member] {
            claims.iter_mut().filter(|it| it.is_declared).for_each(|it| self.give(it, fit));
            is_unsure |= !self.round(claims, fit, &roots);
        }
        let has_lines = self.lines.iter().any(|line| line.count > 0);
        for claim in unsettled(claims, self.room) {
            let best = self.fits(claim).into_iter().max().unwrap_or(Fit::None);
            is_unsure |= best == Fit::Near;
            if best > Fit::None || claim.seat.is_open || !has_lines {
                claim.rest = Ownership::Likely;
            }
        }
        // With no rival, what is left belongs to the pointers that own by declaration.
        if self.room == 0 {
            for fit in [Fit::Near, Fit::Possible, Fit::None] {
                claims.iter_mut().filter(|it| it.is_declared).for_each(|it| self.give(it, fit));
            }
        }
        is_unsure
    }

    /// Settles the claims whose best fit is `fit`. False if they have to share.
    fn round(&mut self, claims: &mut [Claim], fit: Fit, roots: &[Rooted]) -> bool {
        let mut is_wanted = vec![false; self.lines.len()];
        let (mut rivals, mut has_enough) = (Vec::new(), true);
        for claim in unsettled(claims, self.room) {
            let mut supply = 0;
            for (line, _) in self.fits(claim).into_iter().enumerate().filter(|(_, it)| *it >= fit) {
                is_wanted[line] = true;
                supply += self.lines[line].count as u32;
            }
            if supply > 0 {
                has_enough &= claim.pointers <= supply;
                rivals.push(claim);
            }
        }
        let wanted = || self.lines.iter().zip(&is_wanted).filter(|(_, it)| **it).map(|it| *it.0);
        let supply = wanted().map(|line| line.count as u32).sum::<u32>().min(self.room);
        let demand: u32 = rivals.iter().map(|claim| claim.pointers).sum();
        let stacks: Vec<_> = wanted().map(|line| line.stack).collect();
        // A root's claim leaves the count as it is, so that the root may be found to own.
        let is_disputed =
            demand >= supply && stacks.into_iter().any(|it| self.is_disputed(it, fit, roots));
        let is_clear = has_enough && demand <= supply && !is_disputed;
        for claim in rivals {
            claim.rest = Ownership::Likely;
            if is_clear {
                self.give(claim, fit);
            }
        }
        if !is_disputed {
            self.room -= demand.min(supply);
        }
        is_clear
    }

    /// Whether the retain may as well have been made for one of `roots`, or for a variable of a
    /// thread that could not be read.
    fn is_disputed(&mut self, retain: StackId, fit: Fit, roots: &[Rooted]) -> bool {
        let (origin, program) =
            (self.judge.origin(self.graph, self.target, retain), self.judge.program);
        let Some(taker) = origin.taker() else { return false };
        let is_loose = fit < Fit::Named && taker.module == Module::Own;
        let disputes = |root: &Rooted| match *root {
            Rooted::Stack => program.is_running(taker),
            Rooted::Global(address) => program.mentions(taker, address),
            Rooted::Behind(address) => {
                is_loose && !program.is_foundations(address) || program.mentions(taker, address)
            }
            Rooted::ThreadLocal => is_loose,
        };
        roots.iter().any(disputes) || is_loose && program.may_run_unread(taker)
    }

    /// For each line.
    fn fits(&mut self, claim: &Claim) -> Vec<Fit> {
        let fit = |line: &LedgerLine| match claim.seat.field.filter(|_| line.count > 0) {
            None => Fit::None,
            Some(field) => match self.judge.fit(self.graph, field, self.target, line.stack) {
                Fit::Near if self.owning_fields.contains(&field) => Fit::Member,
                Fit::Direct if self.owning_fields.contains(&field) => Fit::Named,
                fit if claim.seat.maker.is_some() && line.stack != self.target.stack => {
                    let origin = self.judge.origin(self.graph, self.target, line.stack);
                    let is_maker = origin.taker().map(|taker| taker.function) == claim.seat.maker;
                    fit.max(if is_maker { Fit::Member } else { Fit::None })
                }
                fit => fit,
            },
        };
        self.lines.iter().map(fit).collect()
    }

    fn give(&mut self, claim: &mut Claim, least: Fit) {
        let mut lacking =
            claim.pointers as i32 - claim.retains.iter().map(|it| it.count).sum::<i32>();
        if lacking == 0 {
            return;
        }
        let fits = self.fits(claim);
        let mut lines: Vec<_> =
            self.lines.iter_mut().zip(fits).filter(|it| it.1 >= least).collect();
        // The allocation says least about who keeps the object.
        lines.sort_by_key(|(line, _)| line.stack == self.target.stack);
        for (line, _) in lines {
            let count = line.count.min(lacking);
            if count > 0 {
                claim.retains.push(LedgerLine { count, ..*line });
                (line.count, lacking) = (line.count - count, lacking - count);
            }
        }
    }
}
