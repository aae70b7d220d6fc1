//! Counts results and prints them.

use std::collections::BTreeMap;
use std::process::ExitCode;
use std::sync::{Mutex, MutexGuard};

#[derive(Default)]
pub struct Tally(Mutex<Counts>);

#[derive(Default)]
struct Counts {
    passed: usize,
    failed: usize,
    failures: Vec<String>,
    skipped: BTreeMap<String, usize>,
}

impl Tally {
    fn counts(&self) -> MutexGuard<'_, Counts> {
        self.0.lock().unwrap()
    }

    pub fn add(&self, passed: usize, failed: usize) {
        let mut counts = self.counts();
        counts.passed += passed;
        counts.failed += failed;
    }

    pub fn pass(&self, name: &str, runs: usize) {
        self.add(runs, 0);
        match runs {
            0 => println!("skipped {name}"),
            _ => println!("ok   {name} ({runs})"),
        }
    }

    pub fn fail(&self, name: &str, error: &anyhow::Error) {
        self.add(0, 1);
        println!("FAIL {name}");
        let reason = format!("{error:#}").trim_end().replace('\n', "\n     ");
        self.counts().failures.push(format!("FAIL {name}\n     {reason}"));
    }

    pub fn skip(&self, reason: String) {
        *self.counts().skipped.entry(reason).or_default() += 1;
    }

    pub fn finish(self) -> ExitCode {
        let counts = self.counts();
        println!();
        for (reason, runs) in &counts.skipped {
            println!("{runs} skipped: {reason}");
        }
        // The end of a long log is all that some CI services show.
        counts.failures.iter().for_each(|failure| println!("{failure}"));
        if counts.passed + counts.failed == 0 {
            println!("No test ran.");
        }
        println!("{} passed, {} failed", counts.passed, counts.failed);
        if counts.passed > 0 && counts.failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
    }
}
