//! The report in SARIF 2.1.0, which code-scanning services and editors read.

use super::bugs::Bug;
use super::summary::{explained, grouped};
use super::whole::Run;
use crate::finding::Trace;
use crate::frame::Frame;
use crate::kind::Kind;
use crate::text::Style;
use path_clean::PathClean;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::path::Path;

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const ROOT: &str = "%SRCROOT%";
const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

impl Run {
    /// The paths of files under `root` are relative to it.
    pub fn to_sarif(&self, root: &Path) -> String {
        let (bugs, files) = (self.bugs(), Files { root });
        let kinds: BTreeSet<_> = bugs.iter().map(|bug| bug.finding.kind).collect();
        let root_uri = format!("file://{}/", escaped(root).trim_end_matches('/'));
        let report = json!({
            "$schema": SCHEMA,
            "version": "2.1.0",
            "runs": [{
                "tool": { "driver": {
                    "name": "arcrt-check",
                    "version": env!("CARGO_PKG_VERSION"),
                    "rules": kinds.into_iter().map(rule).collect::<Value>(),
                }},
                "originalUriBaseIds": { ROOT: { "uri": root_uri } },
                "invocations": [self.invocation()],
                "results": bugs.iter().map(|bug| files.result(bug)).collect::<Value>(),
            }],
        });
        format!("{report:#}\n")
    }

    fn invocation(&self) -> Value {
        let unchecked = self.refused.iter().chain(&self.out_of_reach).map(explained);
        let groups = [
            ("error", grouped(self.losses.iter().cloned())),
            ("warning", grouped(unchecked)),
            (if self.processes.is_empty() { "warning" } else { "note" }, vec![self.coverage()]),
        ];
        let notifications = groups.iter().flat_map(|(level, lines)| {
            lines.iter().map(move |line| json!({ "level": level, "message": message(line) }))
        });
        json!({
            "executionSuccessful": self.losses.is_empty() && !(self.strict && self.processes.is_empty()),
            "toolExecutionNotifications": notifications.collect::<Value>(),
        })
    }
}

fn rule_id(kind: Kind) -> String {
    format!("{}/{}", kind.check().name(), kind.name())
}

fn rule(kind: Kind) -> Value {
    json!({
        "id": rule_id(kind),
        "shortDescription": { "text": kind.meaning() },
        "defaultConfiguration": { "level": kind.level().name() },
    })
}

/// In a message, square brackets would make a link and braces a placeholder.
fn message(text: &str) -> Value {
    let text = text.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]");
    json!({ "text": text.replace('{', "{{").replace('}', "}}") })
}

fn escaped(path: &Path) -> String {
    percent_encode(path.as_os_str().as_encoded_bytes(), ESCAPED).to_string()
}

struct Files<'a> {
    root: &'a Path,
}

impl Files<'_> {
    fn result(&self, bug: &Bug) -> Value {
        let finding = bug.finding;
        let report = finding.text(Style::Plain).details();
        let text = format!("{}\n  {}{report}", finding.headline(), bug.whereabouts());
        // Services refuse a result that has no location.
        let program = Frame { module: bug.processes[0].program.clone(), ..Frame::default() };
        let mut stacks: Vec<_> = finding.traces.iter().map(|trace| self.stack(trace)).collect();
        stacks.dedup();
        json!({
            "ruleId": rule_id(finding.kind),
            "level": finding.level.name(),
            "message": message(&text),
            "locations": [self.location(finding.site().unwrap_or(&program))],
            "stacks": stacks,
            "occurrenceCount": bug.count.max(1),
            "partialFingerprints": { "arcrtBug/v1": bug.fingerprint },
        })
    }

    fn stack(&self, trace: &Trace) -> Value {
        let frames = trace.frames.iter().map(|frame| json!({ "location": self.location(frame) }));
        json!({ "message": message(trace.heading()), "frames": frames.collect::<Value>() })
    }

    fn location(&self, frame: &Frame) -> Value {
        let mut location = json!({});
        if let Some(path) = frame.file.as_ref().or(frame.module.as_ref()) {
            location["physicalLocation"]["artifactLocation"] = self.artifact(Path::new(path));
            if let Some(line @ 1..) = frame.line {
                location["physicalLocation"]["region"]["startLine"] = line.into();
            }
        }
        if let Some(name) = &frame.function {
            location["logicalLocations"] = json!([{ "name": name, "kind": "function" }]);
        }
        location
    }

    fn artifact(&self, path: &Path) -> Value {
        let written = self.root.join(path).clean();
        // The compiler may have come to the folder through a symbolic link.
        let resolved = self.root.join(path).canonicalize().ok();
        match [&written].into_iter().chain(&resolved).find_map(|it| it.strip_prefix(self.root).ok())
        {
            Some(relative) => json!({ "uri": escaped(relative), "uriBaseId": ROOT }),
            None => json!({ "uri": format!("file://{}", escaped(&written)) }),
        }
    }
}
