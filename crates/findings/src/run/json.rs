//! The JSON report; `docs/formats.md` describes it.

use super::bugs::Bug;
use super::document::{self, Streamed};
use super::whole::{Run, Sighting};
use crate::log::FORMAT_VERSION;
use crate::suppressions::Suppressions;
use serde::Serialize;
use serde_json::{Value, json};

/// How the program itself ended.
#[derive(Clone, Copy, Default)]
pub struct Ending {
    pub exit_code: Option<i32>,
    pub signal: Option<i32>,
}

#[derive(Serialize)]
struct Report<Bugs, Findings> {
    #[serde(flatten)]
    totals: Value,
    bugs: Bugs,
    findings: Findings,
}

impl Run {
    pub fn to_json(&self, ending: Ending, suppressions: &Suppressions) -> String {
        let census = |(process, objects): &(usize, _)| {
            let process = &self.processes[*process];
            json!({ "pid": process.pid, "program": process.program, "objects": objects })
        };
        let unused = self.unused(suppressions);
        let unused = unused.map(|rule| json!({ "line": rule.line, "rule": rule.to_string() }));
        let totals = json!({
            "version": FORMAT_VERSION,
            "exit_code": ending.exit_code,
            "signal": ending.signal,
            "census": self.censuses.iter().map(census).collect::<Value>(),
            "lost": self.losses.len(),
            "losses": self.losses,
            "checked": self.processes.len(),
            "refused": self.refused,
            "out_of_reach": self.out_of_reach,
            "suppressed": self.suppressed.len(),
            "held_back": self.held_back.len(),
            "unused_suppressions": unused.collect::<Value>(),
        });
        let bugs = self.bugs();
        let findings = Streamed(self.sightings.iter().map(|it| self.sighting(it)));
        document::text(&Report { totals, bugs: Streamed(bugs.iter().map(bug)), findings })
    }

    fn sighting(&self, sighting: &Sighting) -> Value {
        let (process, mut fields) = (&self.processes[sighting.process], json!(sighting.finding));
        fields["pid"] = process.pid.into();
        fields["program"] = process.program.as_deref().into();
        fields["command"] = process.command.as_str().into();
        fields["number"] = sighting.number.into();
        fields["count"] = sighting.count.into();
        fields
    }
}

fn bug(bug: &Bug) -> Value {
    json!({
        "fingerprint": bug.fingerprint,
        "headline": bug.finding.headline(),
        "count": bug.count,
        "processes": bug.processes.len(),
        "findings": bug.sightings,
    })
}
