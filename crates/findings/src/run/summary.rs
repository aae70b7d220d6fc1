//! What `arcrt-check` says at the end of a run.

use super::bugs::Bug;
use super::whole::{Run, Unchecked, counted};
use crate::kind::Level;
use crate::listing::Listing;
use crate::suppressions::Suppressions;
use crate::text::{Style, printable};
use std::collections::{BTreeMap, HashSet};

const PREFIX: &str = "arcrt-check: ";
/// Longer lists are cut. The JSON report has them whole.
const LONGEST_LIST: usize = 20;

pub struct Manner<'a> {
    pub style: Style,
    /// The suppressions file's name and rules.
    pub suppressions: (&'a str, &'a Suppressions),
}

impl Run {
    pub fn summary(&self, manner: &Manner) -> String {
        let bugs = self.bugs();
        let unseen = bugs.iter().filter(|bug| !self.is_seen(bug));
        let mut listing = Listing::new();
        let mut out: String =
            unseen.map(|bug| self.report(bug, &mut listing, manner.style)).collect();
        let (file, rules) = manner.suppressions;
        let unused = self.near_misses(rules, LONGEST_LIST);
        let mut unused: Vec<_> = unused.iter().collect();
        unused.sort_by_key(|(_, near_miss)| near_miss.is_none());
        let unused = unused.iter().map(|(rule, near_miss)| {
            let hint = near_miss.as_ref().map(|rule| format!("; did you mean {rule}"));
            format!("{file}:{}: {rule}{}", rule.line, hint.unwrap_or_default())
        });
        out += &list("suppressions that matched nothing", unused.collect());
        out += &list("refused", grouped(self.refused.iter().map(explained)));
        out += &list("out of reach", grouped(self.out_of_reach.iter().map(explained)));
        out += &list("lost", grouped(self.losses.iter().cloned()));
        out += &format!("{PREFIX}{}\n", self.coverage());
        out.extend(self.totals(&bugs).map(|totals| format!("{PREFIX}{totals}\n")));
        // One process's reports are their own index.
        if self.processes.len() > 1 {
            for bug in &bugs {
                let first_line = bug.finding.text(manner.style).first_line();
                out += &format!("  {first_line}\n    {}\n", bug.whereabouts());
            }
        }
        out
    }

    fn is_seen(&self, bug: &Bug) -> bool {
        bug.sightings.iter().any(|&index| self.sightings[index].is_seen)
    }

    fn report(&self, bug: &Bug, listing: &mut Listing, style: Style) -> String {
        let sighting = &self.sightings[bug.sightings[0]];
        let process = bug.processes[0];
        let (command, pid, number) = (&process.command, process.pid, sighting.number);
        let text = listing.entry(format!("#{number} of process {pid}"), &sighting.finding, style);
        format!("{PREFIX}from {command}\nobjc[{pid}]: #{number} {text}\n")
    }

    /// How much of the run the checks saw.
    pub(super) fn coverage(&self) -> String {
        let mut text = match self.processes.len() {
            0 => "nothing was checked: no process ran Objective-C or blocks on arcrt".into(),
            count => format!("{} checked", counted(count, "process")),
        };
        let unfinished = self.processes.iter().filter(|process| process.is_unfinished).count();
        if unfinished > 0 {
            text += &format!(" ({unfinished} did not reach the checks at exit)");
        }
        for (list, word) in [(&self.refused, "refused"), (&self.out_of_reach, "out of reach")] {
            text.extend((!list.is_empty()).then(|| format!(", {} {word}", list.len())));
        }
        if !self.suppressed.is_empty() {
            text += &format!("; {} suppressed", counted(self.suppressed.len(), "finding"));
        }
        if !self.held_back.is_empty() {
            text += &format!("; {} held back", counted(self.held_back.len(), "possible leak"));
            if self.sightings.iter().all(|it| it.finding.level != Level::HeldBack) {
                text += " (see --show-held-back)";
            }
        }
        text
    }

    /// Absent if nothing was found.
    fn totals(&self, bugs: &[Bug]) -> Option<String> {
        let mut by_check = BTreeMap::<&str, usize>::new();
        for bug in bugs.iter().filter(|bug| bug.finding.level != Level::HeldBack) {
            *by_check.entry(bug.finding.check.name()).or_default() += 1;
        }
        by_check
            .extend((!self.losses.is_empty()).then_some(("not fully logged", self.losses.len())));
        let total: usize = by_check.values().sum();
        let mut text = counted(total, "finding");
        let processes: HashSet<_> = self.sightings.iter().map(|it| it.process).collect();
        text.extend((processes.len() > 1).then(|| format!(" in {} processes", processes.len())));
        let parts: Vec<_> =
            by_check.iter().map(|(name, count)| format!("{name}: {count}")).collect();
        text += &format!(" ({})", parts.join(", "));
        let warnings = bugs.iter().filter(|bug| bug.finding.level == Level::Warning).count();
        if warnings > 0 && !self.strict {
            text += &format!("; only --strict fails on {}", counted(warnings, "warning"));
        }
        (total > 0).then_some(text)
    }
}

pub(super) fn explained(Unchecked { command, reason }: &Unchecked) -> String {
    format!("{command}: {reason}")
}

/// Equal lines become one, with a count.
pub(super) fn grouped(lines: impl Iterator<Item = String>) -> Vec<String> {
    let mut counts = BTreeMap::<String, usize>::new();
    lines.for_each(|line| *counts.entry(line).or_default() += 1);
    let line = |(line, count)| if count > 1 { format!("{line} ({count} times)") } else { line };
    counts.into_iter().map(line).collect()
}

fn list(title: &str, mut lines: Vec<String>) -> String {
    if lines.is_empty() {
        return String::new();
    }
    let rest = lines.split_off(lines.len().min(LONGEST_LIST));
    lines
        .extend((!rest.is_empty()).then(|| format!("and {} more, which --json lists", rest.len())));
    let lines: String = lines.iter().map(|line| format!("  {}\n", printable(line))).collect();
    format!("{PREFIX}{title}:\n{lines}")
}
