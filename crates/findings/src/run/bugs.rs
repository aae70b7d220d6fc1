//! Merging: the same finding in many processes is one bug.

use super::whole::{Process, Run, counted};
use crate::finding::{Finding, stable_hash};
use crate::frame::{Frame, last_component};
use std::collections::HashMap;

pub struct Bug<'a> {
    /// The first of those with the highest level.
    pub finding: &'a Finding,
    /// Indexes into [`Run::sightings`].
    pub sightings: Vec<usize>,
    pub processes: Vec<&'a Process>,
    pub count: u64,
    /// The same in another build or folder, and after lines have moved.
    pub fingerprint: String,
}

impl Run {
    /// In the order in which they were first seen.
    pub(super) fn bugs(&self) -> Vec<Bug<'_>> {
        let (mut bugs, mut by_identity) = (Vec::new(), HashMap::new());
        for (index, sighting) in self.sightings.iter().enumerate() {
            let finding = &sighting.finding;
            let place = *by_identity.entry(finding.identity()).or_insert_with(|| {
                let (sightings, processes) = (Vec::new(), Vec::new());
                bugs.push(Bug {
                    finding,
                    sightings,
                    processes,
                    count: 0,
                    fingerprint: String::new(),
                });
                bugs.len() - 1
            });
            let bug = &mut bugs[place];
            if finding.level > bug.finding.level {
                bug.finding = finding;
            }
            bug.sightings.push(index);
            bug.processes.push(&self.processes[sighting.process]);
            bug.count = bug.count.saturating_add(sighting.count);
        }
        take_fingerprints(&mut bugs);
        bugs
    }
}

/// Bugs that differ only in their lines are numbered in the order of those lines.
fn take_fingerprints(bugs: &mut [Bug]) {
    let lasting = |frame: &Frame| {
        let file = frame.file.as_deref().or(frame.module.as_deref()).map_or("", last_component);
        format!("{} {file}", frame.function.as_deref().unwrap_or_default())
    };
    let position =
        |frame: &Frame| format!("{:10}", frame.line.map_or(frame.offset, |it| it as usize));
    let mut ordered: Vec<_> = bugs.iter_mut().collect();
    ordered.sort_by_cached_key(|bug| bug.finding.identity_by(position));
    let mut taken = HashMap::<u64, usize>::new();
    for bug in ordered {
        let hash = stable_hash(&bug.finding.identity_by(lasting));
        let ordinal = taken.entry(hash).or_default();
        *ordinal += 1;
        bug.fingerprint = format!("{hash:016x}:{ordinal}");
    }
}

impl Bug<'_> {
    /// The distinct command lines of its processes.
    pub fn commands(&self) -> Vec<&str> {
        let mut commands: Vec<_> = self.processes.iter().map(|it| it.command.as_str()).collect();
        commands.sort_unstable();
        commands.dedup();
        commands
    }

    /// `3 times in 2 processes`.
    pub fn frequency(&self) -> String {
        format!("{} in {}", counted(self.count, "time"), counted(self.processes.len(), "process"))
    }

    /// Its frequency, and the first few command lines.
    pub fn whereabouts(&self) -> String {
        const MOST: usize = 3;
        let commands = self.commands();
        let mut text =
            format!("{}: {}", self.frequency(), commands[..commands.len().min(MOST)].join("; "));
        text.extend(
            (commands.len() > MOST).then(|| format!("; and {} more", commands.len() - MOST)),
        );
        text
    }
}
