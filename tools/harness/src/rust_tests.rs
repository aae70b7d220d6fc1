//! Runs `cargo test` and adds its counts to ours.

use crate::tally::Tally;
use anyhow::{Context, Result, anyhow};
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

pub fn run(tally: &Tally) -> Result<()> {
    let mut cargo = Command::new(env!("CARGO"))
        .args(["test", "--workspace", "--features=arcrt/checked", "--no-fail-fast", "--quiet"])
        .stdout(Stdio::piped())
        .spawn()?;
    let (mut passed, mut failed) = (0, 0);
    for line in BufReader::new(cargo.stdout.take().context("no pipe")?).lines() {
        let line = line?;
        if let Some((passes, failures)) = counts(&line) {
            passed += passes;
            failed += failures;
        } else if !line.is_empty() && !line.starts_with("running ") {
            println!("{line}");
        }
    }
    let status = cargo.wait()?;
    if status.success() {
        tally.pass("cargo test", passed);
    } else {
        // A compile error or a crash leaves no count, but is still one failure.
        tally.add(passed, failed.saturating_sub(1));
        tally.fail("cargo test", &anyhow!("{status}"));
    }
    Ok(())
}

/// Reads `test result: ok. 3 passed; 0 failed; ...`.
fn counts(line: &str) -> Option<(usize, usize)> {
    let words: Vec<_> = line.strip_prefix("test result: ")?.split(' ').collect();
    Some((words.get(1)?.parse().ok()?, words.get(3)?.parse().ok()?))
}

#[test]
fn reads_a_summary_line() {
    assert_eq!(counts("test result: FAILED. 3 passed; 2 failed; 0 ignored"), Some((3, 2)));
    assert_eq!(counts("test a ... ok"), None);
}
