//! What is known of a run once its program has ended.

use crate::finding::Finding;
use crate::log::CensusRow;
use serde::Serialize;
use std::collections::BTreeSet;

#[derive(Default)]
pub struct Run {
    /// Whether warnings fail the run, and so does checking nothing.
    pub strict: bool,
    /// Those that were checked.
    pub processes: Vec<Process>,
    pub sightings: Vec<Sighting>,
    /// Each with the index of its process.
    pub censuses: Vec<(usize, Vec<CensusRow>)>,
    /// Why each record or check was lost. Each may have been a finding.
    pub losses: Vec<String>,
    pub refused: Vec<Unchecked>,
    pub out_of_reach: Vec<Unchecked>,
    /// The hashes of the bugs that were suppressed.
    pub suppressed: BTreeSet<u64>,
    /// The hashes of the leaks that were held back.
    pub held_back: BTreeSet<u64>,
    /// The lines of the suppressions file that matched something.
    pub used_rules: BTreeSet<usize>,
}

pub struct Process {
    pub pid: u32,
    pub program: Option<String>,
    pub command: String,
    /// Whether it is yet to run the checks that come at the end.
    pub is_unfinished: bool,
}

/// A finding in one process.
pub struct Sighting {
    /// An index into [`Run::processes`].
    pub process: usize,
    pub number: usize,
    pub count: u64,
    /// Whether its text is on the standard error of `arcrt-check` already.
    pub is_seen: bool,
    pub finding: Finding,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Debug, Serialize)]
pub struct Unchecked {
    pub command: String,
    pub reason: String,
}

impl Run {
    pub fn fails(&self) -> bool {
        !self.losses.is_empty()
            || self.sightings.iter().any(|sighting| sighting.finding.level.fails(self.strict))
            || self.strict && self.processes.is_empty()
    }
}

/// `1 process`, or `2 processes`.
pub fn counted(count: impl TryInto<u64>, noun: &str) -> String {
    match count.try_into().unwrap_or(u64::MAX) {
        1 => format!("1 {noun}"),
        count if noun.ends_with('s') => format!("{count} {noun}es"),
        count => format!("{count} {noun}s"),
    }
}
