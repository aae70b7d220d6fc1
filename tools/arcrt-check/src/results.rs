//! From the log that every process appended to, to one document. `docs/checks.md` has both formats.

use serde_json::{Value, json};
use std::collections::{BTreeMap, HashMap, HashSet};
use std::io::ErrorKind;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::ExitStatus;

const FORMAT_VERSION: u32 = 1;

#[derive(Default)]
pub struct Results {
    findings: Vec<Value>,
    censuses: Vec<Value>,
    /// Lines that a full disk or a kill cut short. Each may have been a finding.
    lost: usize,
}

impl Results {
    pub fn read(log: &Path) -> Result<Self, String> {
        match std::fs::read(log) {
            Ok(bytes) => Ok(Self::from_lines(&bytes)),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Self::default()),
            Err(error) => Err(format!("cannot read the findings in {}: {error}", log.display())),
        }
    }

    fn from_lines(bytes: &[u8]) -> Self {
        let mut results = Self::default();
        // A process id can come round again, so a count belongs to the latest such finding.
        let mut latest = HashMap::new();
        for line in bytes.split(|&byte| byte == b'\n').filter(|line| !line.is_empty()) {
            let Ok(Value::Object(mut fields)) = serde_json::from_slice(line) else {
                results.lost += 1;
                continue;
            };
            fields.remove("version");
            let (kind, record) = (fields.remove("record").unwrap_or_default(), Value::from(fields));
            let key = (record["pid"].as_u64(), record["number"].as_u64());
            match (kind.as_str(), latest.get(&key)) {
                (Some("finding"), _) => {
                    latest.insert(key, results.findings.len());
                    results.findings.push(record);
                }
                (Some("count"), Some(&index)) => {
                    let count = &mut results.findings[index]["count"];
                    *count = count.as_u64().max(record["count"].as_u64()).into();
                }
                (Some("census"), _) => results.censuses.push(record),
                _ => results.lost += 1,
            }
        }
        results
    }

    pub fn findings(&self) -> &[Value] {
        &self.findings
    }

    pub fn fails(&self, strict: bool) -> bool {
        self.lost > 0 || self.findings.iter().any(|finding| strict || finding["level"] != "warning")
    }

    /// `status` is absent if the program could not be started.
    pub fn to_json(&self, status: Option<&ExitStatus>) -> Value {
        json!({
            "version": FORMAT_VERSION,
            "exit_code": status.and_then(ExitStatus::code),
            "signal": status.and_then(ExitStatusExt::signal),
            "findings": self.findings,
            "lost": self.lost,
            "census": self.censuses,
        })
    }

    /// Absent if nothing was found.
    pub fn summary(&self) -> Option<String> {
        let mut by_check = BTreeMap::<&str, usize>::new();
        for finding in &self.findings {
            *by_check.entry(finding["check"].as_str().unwrap_or_default()).or_default() += 1;
        }
        by_check.extend((self.lost > 0).then_some(("not fully logged", self.lost)));
        let total: usize = by_check.values().sum();
        let pids: HashSet<_> =
            self.findings.iter().map(|finding| finding["pid"].as_u64()).collect();
        let parts: Vec<_> =
            by_check.iter().map(|(check, count)| format!("{check}: {count}")).collect();
        let plural = if total == 1 { "" } else { "s" };
        let place =
            if pids.len() > 1 { format!(" in {} processes", pids.len()) } else { String::new() };
        (total > 0).then(|| format!("{total} finding{plural}{place} ({})", parts.join(", ")))
    }
}
