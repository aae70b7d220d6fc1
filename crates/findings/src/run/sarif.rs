//! The report in SARIF 2.1.0, which code-scanning services and editors read. It has the
//! properties that GitHub's "SARIF support for code scanning" asks for.

use super::bugs::Bug;
use super::document::{self, Streamed};
use super::summary::{explained, grouped};
use super::whole::Run;
use crate::finding::Trace;
use crate::frame::Frame;
use crate::kind::{Kind, Level};
use crate::text::Style;
use path_clean::PathClean;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use serde::Serialize;
use serde_json::{Value, json};
use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::HashMap;
use std::path::Path;

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
/// GitHub refuses a file that has more.
const MOST_RESULTS: usize = 25_000;
const ROOT: &str = "%SRCROOT%";
const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

#[derive(Serialize)]
struct Log<Results> {
    #[serde(rename = "$schema")]
    schema: &'static str,
    version: &'static str,
    runs: [ToolRun<Results>; 1],
}

#[derive(Serialize)]
struct ToolRun<Results> {
    #[serde(flatten)]
    setting: Value,
    results: Results,
}

impl Run {
    /// The paths of files under `root` are relative to it.
    pub fn to_sarif(&self, root: &Path) -> String {
        let (mut bugs, files) = (self.bugs(), Files { root, artifacts: RefCell::default() });
        let left_out = bugs.len().saturating_sub(MOST_RESULTS);
        if left_out > 0 {
            bugs.sort_by_key(|bug| Reverse(bug.finding.level));
            bugs.truncate(MOST_RESULTS);
        }
        let root_uri = format!("file://{}/", escaped(root).trim_end_matches('/'));
        let setting = json!({
            "tool": { "driver": {
                "name": "arcrt-check",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": Kind::ALL.iter().copied().map(rule).collect::<Value>(),
            }},
            "originalUriBaseIds": { ROOT: { "uri": root_uri } },
            "invocations": [self.invocation(left_out)],
        });
        let results = Streamed(bugs.iter().map(|bug| files.result(bug)));
        document::text(&Log {
            schema: SCHEMA,
            version: "2.1.0",
            runs: [ToolRun { setting, results }],
        })
    }

    fn invocation(&self, left_out: usize) -> Value {
        let unchecked = self.refused.iter().chain(&self.out_of_reach).map(explained);
        let left_out = (left_out > 0).then(|| format!("{left_out} more bugs are only in --json"));
        let groups = [
            ("error", Vec::from_iter(left_out)),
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
    let check = kind.check().name();
    let help = format!(
        "The alert gives the evidence, and advice if that points to one cause. To see it again, run \
         the program under `arcrt-check --checks {check}`. To ignore it, see `--write-suppressions`."
    );
    json!({
        "id": rule_id(kind),
        "fullDescription": { "text": format!("{}. The check `{check}` saw this in a run.", kind.meaning()) },
        "help": { "text": help },
        "shortDescription": { "text": kind.meaning() },
        "defaultConfiguration": { "level": kind.level().name() },
    })
}

/// In a message, square brackets would make a link and braces a placeholder.
fn message(text: &str) -> Value {
    let text = text.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]");
    json!({ "text": text.replace('{', "{{").replace('}', "}}") })
}

/// With no `endColumn`, a region runs to the end of its line.
fn whole_line(line: u32) -> Value {
    json!({ "startLine": line, "startColumn": 1, "endLine": line })
}

fn escaped(path: &Path) -> String {
    percent_encode(path.as_os_str().as_encoded_bytes(), ESCAPED).to_string()
}

struct Files<'a> {
    root: &'a Path,
    /// By path, since each takes system calls to resolve.
    artifacts: RefCell<HashMap<String, Value>>,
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
        let mut location = self.location(finding.site().unwrap_or(&program));
        if let Some(Value::Object(place)) = location.get_mut("physicalLocation") {
            place.entry("region").or_insert_with(|| whole_line(1));
        }
        let flows = finding.traces.iter().filter_map(|trace| self.flow(trace));
        json!({
            "ruleId": rule_id(finding.kind),
            "level": if finding.level == Level::HeldBack { "note" } else { finding.level.name() },
            "message": message(&text),
            "locations": [location],
            "stacks": stacks,
            "codeFlows": flows.collect::<Value>(),
            "occurrenceCount": bug.count.max(1),
            // GitHub reads no other key than the first.
            "partialFingerprints": {
                "primaryLocationLineHash": bug.fingerprint,
                "arcrtBug/v1": bug.fingerprint,
            },
        })
    }

    fn stack(&self, trace: &Trace) -> Value {
        let frames = trace.frames.iter().map(|frame| json!({ "location": self.location(frame) }));
        json!({ "message": message(&trace.title), "frames": frames.collect::<Value>() })
    }

    /// The same as a path from the outermost caller, which is the form that GitHub shows.
    fn flow(&self, trace: &Trace) -> Option<Value> {
        let step = |frame: &Frame| {
            let mut location = self.location(frame);
            location["message"] = message(&format!("{}: {frame}", trace.title));
            json!({ "location": location })
        };
        let frames = trace.frames.iter().rev().filter(|it| it.file.is_some() && it.line > Some(0));
        let steps: Vec<_> = frames.map(step).collect();
        (!steps.is_empty()).then(
            || json!({ "message": message(&trace.title), "threadFlows": [{ "locations": steps }] }),
        )
    }

    fn location(&self, frame: &Frame) -> Value {
        let mut location = json!({});
        if let Some(path) = frame.file.as_ref().or(frame.module.as_ref()) {
            let mut artifacts = self.artifacts.borrow_mut();
            let artifact =
                artifacts.entry(path.clone()).or_insert_with(|| self.artifact(Path::new(path)));
            location["physicalLocation"]["artifactLocation"] = artifact.clone();
            if let Some(line @ 1..) = frame.line {
                location["physicalLocation"]["region"] = whole_line(line);
            }
        }
        if let Some(name) = &frame.function {
            location["logicalLocations"] = json!([{ "name": name, "kind": "function" }]);
        }
        location
    }

    fn artifact(&self, path: &Path) -> Value {
        let written = self.root.join(path).clean();
        // GitHub shows no result in a symbolic link, so the file that it leads to comes first.
        let resolved = self.root.join(path).canonicalize().ok();
        match resolved.iter().chain([&written]).find_map(|it| it.strip_prefix(self.root).ok()) {
            Some(relative) => json!({ "uri": escaped(relative), "uriBaseId": ROOT }),
            None => json!({ "uri": format!("file://{}", escaped(&written)) }),
        }
    }
}
