//! The findings of this process, and how often each has happened.

use super::occurrence::{Occurrence, Outline};
use crate::sys::fork::Forkable;
use crate::sys::lock::Lock;
use crate::sys::table::{Map, new_map};
use arcrt_findings::{Check, Finding, Level, Listing};
use std::num::NonZeroU32;

/// A finding that has been reported or suppressed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Known(NonZeroU32);

#[derive(Clone, Copy)]
pub struct Entry {
    pub check: Check,
    pub level: Level,
    /// Absent if it is suppressed.
    pub number: Option<usize>,
    pub count: u64,
    /// Whether its text was left to another process.
    pub is_silent: bool,
}

pub enum Admission {
    New {
        number: usize,
    },
    Suppressed,
    /// It is for the caller to count.
    Repeat,
}

pub struct Findings {
    /// How many entries belong to the processes that this one was forked from.
    inherited: u32,
    pub(super) entries: Vec<Entry>,
    last_number: usize,
    pub(super) listing: Listing,
    pub(super) has_lost: bool,
    /// How many threads are making a report.
    pub(super) under_way: usize,
    // Three ways to know a repeat, from the quickest to the surest.
    pub(super) by_occurrence: Map<Occurrence, Known>,
    pub(super) by_outline: Map<Outline, Known>,
    by_identity: Map<(String, Level, Vec<usize>), Known>,
}

pub static FINDINGS: Lock<Findings> = Lock::new(Findings::new(0));

impl Findings {
    const fn new(inherited: u32) -> Self {
        Self {
            inherited,
            entries: Vec::new(),
            last_number: 0,
            listing: Listing::new(),
            has_lost: false,
            under_way: 0,
            by_occurrence: new_map(),
            by_outline: new_map(),
            by_identity: new_map(),
        }
    }

    fn issued(&self) -> u32 {
        self.inherited + self.entries.len() as u32
    }

    /// `rules` are those that suppress it.
    pub(super) fn admit(
        &mut self,
        finding: &Finding,
        identity: String,
        rules: &[usize],
        count: u64,
    ) -> (Known, Admission) {
        let (check, level) = (finding.check, finding.level);
        let next = Known(NonZeroU32::MIN.saturating_add(self.issued()));
        let known = *self.by_identity.entry((identity, level, rules.into())).or_insert(next);
        if known != next {
            return (known, Admission::Repeat);
        }
        self.last_number += usize::from(rules.is_empty());
        let number = rules.is_empty().then_some(self.last_number);
        self.entries.push(Entry { check, level, number, count, is_silent: false });
        (known, number.map_or(Admission::Suppressed, |number| Admission::New { number }))
    }

    fn entry(&mut self, known: Known) -> Option<&mut Entry> {
        self.entries.get_mut((known.0.get() - 1).checked_sub(self.inherited)? as usize)
    }

    pub(super) fn count(&mut self, known: Known, times: u64) -> Option<Entry> {
        let entry = self.entry(known)?;
        entry.count += times;
        Some(*entry)
    }

    pub(super) fn silence(&mut self, known: Known) {
        self.entry(known).into_iter().for_each(|entry| entry.is_silent = true);
    }
}

impl Forkable for Findings {
    /// A child answers only for its own findings.
    fn forget_other_threads(&mut self) {
        *self = Self::new(self.issued());
    }
}
