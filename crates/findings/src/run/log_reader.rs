//! From the lines that every process logged, to a [`Run`].

use super::whole::{Process, Run, Sighting, Unchecked};
use crate::frame::last_component;
use crate::log::{Line, Obstacle, Record};
use std::collections::{HashMap, HashSet};

const CUT_SHORT: &str = "a full disk or a kill cut a record short";

/// A process id and a starting time.
type ProcessKey = (u32, u64);

#[derive(Default)]
pub struct LogReader {
    run: Run,
    /// A key can come round again, so a line belongs to the latest process or finding that has it.
    processes: HashMap<ProcessKey, usize>,
    sightings: HashMap<(ProcessKey, usize), usize>,
    /// A process may switch between the spool and the log, so a count may come before its finding.
    early_counts: Vec<((ProcessKey, usize), u64)>,
    children: Vec<(String, Obstacle)>,
}

impl LogReader {
    pub fn read(&mut self, bytes: &[u8]) {
        // Zeros end a line that a killed process did not finish, and so spare the next one.
        for line in bytes.split(|&byte| matches!(byte, b'\n' | 0)).filter(|line| !line.is_empty()) {
            match serde_json::from_slice(line) {
                Ok(line) => self.take(line),
                Err(_) => self.run.losses.push(CUT_SHORT.into()),
            }
        }
    }

    fn take(&mut self, Line { pid, program, started, record, .. }: Line) {
        let (key, run) = ((pid, started), &mut self.run);
        if matches!(record, Record::Start { .. }) {
            self.processes.remove(&key);
        }
        // A process may switch between the spool and the log, so `Start` need not be read first.
        let mut process = || {
            *self.processes.entry(key).or_insert_with(|| {
                let program = program.as_deref().map(str::to_owned);
                let command = program.clone().unwrap_or_default();
                run.processes.push(Process { pid, program, command, is_unfinished: false });
                run.processes.len() - 1
            })
        };
        match record {
            Record::Start { command } => {
                let index = process();
                run.processes[index].command = command.into();
                run.processes[index].is_unfinished = true;
            }
            Record::End => {
                let index = process();
                run.processes[index].is_unfinished = false;
            }
            Record::Finding { number, count, seen: is_seen, finding } => {
                let sighting =
                    Sighting { process: process(), number, count, is_seen, finding: *finding };
                self.sightings.insert((key, number), run.sightings.len());
                run.sightings.push(sighting);
            }
            Record::Count { number, count } => {
                if !self.raise_count((key, number), count) {
                    self.early_counts.push(((key, number), count));
                }
            }
            Record::Census { objects } => run.censuses.push((process(), objects)),
            Record::Suppressed { bug, lines } => {
                run.suppressed.insert(bug);
                run.used_rules.extend(lines);
            }
            Record::HeldBack { leaks } => run.held_back.extend(leaks),
            Record::Lost { reason } => {
                let index = process();
                run.losses.push(format!("{reason}, in {}", run.processes[index].command));
            }
            Record::Refused { command, reason } => {
                run.refused.push(Unchecked { command: command.into(), reason: reason.into() });
            }
            Record::OutOfReach { child, obstacle } => self.children.push((child.into(), obstacle)),
        }
    }

    fn raise_count(&mut self, key: (ProcessKey, usize), count: u64) -> bool {
        let Some(&index) = self.sightings.get(&key) else { return false };
        let known = &mut self.run.sightings[index].count;
        *known = count.max(*known);
        true
    }

    pub fn finish(mut self) -> Run {
        for (key, count) in std::mem::take(&mut self.early_counts) {
            if !self.raise_count(key, count) {
                self.run.losses.push("a finding was counted, but its record is missing".into());
            }
        }
        let programs = self.run.processes.iter().filter_map(|process| process.program.as_deref());
        let checked: HashSet<_> = programs.map(last_component).collect();
        for (command, obstacle) in self.children {
            if obstacle != Obstacle::NoPreload || !checked.contains(last_component(&command)) {
                self.run.out_of_reach.push(Unchecked { command, reason: obstacle.reason().into() });
            }
        }
        self.run
    }
}
