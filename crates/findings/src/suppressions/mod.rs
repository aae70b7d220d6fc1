//! The suppressions file: lines of `check:pattern`.

mod pattern;
#[cfg(test)]
mod tests;

use crate::finding::Finding;
use crate::frame::Frame;
use crate::syntax::Check;
use pattern::Pattern;
use std::fmt;
use std::path::Path;

#[derive(Clone, Default, Debug)]
pub struct Suppressions(Vec<Rule>);

#[derive(Clone, Debug)]
pub struct Rule {
    pub line: usize,
    /// Absent for a rule about every check.
    pub check: Option<Check>,
    pattern: Pattern,
}

impl Suppressions {
    /// The error names the file, and the line if one is at fault.
    pub fn read(path: &Path) -> Result<Self, String> {
        std::fs::read(path)
            .map_err(|error| error.to_string())
            .and_then(|bytes| Self::decode(&bytes))
            .map_err(|error| format!("cannot use the suppressions in {}: {error}", path.display()))
    }

    fn decode(bytes: &[u8]) -> Result<Self, String> {
        Self::parse(str::from_utf8(bytes).map_err(|error| {
            let line = bytes[..error.valid_up_to()].split(|&byte| byte == b'\n').count();
            format!("line {line} is not UTF-8; save the file in that encoding")
        })?)
    }

    pub fn parse(text: &str) -> Result<Self, String> {
        let text = text.replace("\r\n", "\n");
        // Files that were joined with `cat` have a byte order mark at the start of each.
        let lines = text.split(['\n', '\r']).map(|line| line.trim_start_matches('\u{feff}'));
        lines
            .zip(1..)
            .map(|(line, number)| (line.split('#').next().unwrap_or_default().trim(), number))
            .filter(|(line, _)| !line.is_empty())
            .map(|(line, number)| {
                Rule::parse(line, number).map_err(|why| format!("line {number} ({line:?}) {why}"))
            })
            .collect::<Result<_, _>>()
            .map(Self)
    }

    pub fn rules(&self) -> &[Rule] {
        &self.0
    }

    /// The lines of the rules that cover a finding.
    pub fn covering(&self, finding: &Finding) -> Vec<usize> {
        self.0.iter().filter(|rule| rule.covers(finding)).map(|rule| rule.line).collect()
    }

    /// The lines of the rules, for any check, that name this frame of a stack.
    pub fn naming(&self, frame: &Frame) -> impl Iterator<Item = usize> {
        self.0.iter().filter(|rule| rule.pattern.matches_frame(frame)).map(|rule| rule.line)
    }
}

impl Rule {
    pub(crate) fn parse(text: &str, line: usize) -> Result<Self, &'static str> {
        const BAD_START: &str = "must begin with zombies:, races:, leaks:, pools: or all:";
        let (word, pattern) = text.split_once(':').ok_or(BAD_START)?;
        let word = word.trim().trim_end_matches("(warning)").trim();
        let check = match Check::named(word) {
            Some(check) if Check::ALL.contains(&check) => Some(check),
            _ if word == "*" || word.eq_ignore_ascii_case("all") => None,
            _ => return Err(BAD_START),
        };
        let pattern =
            Pattern::new(pattern).ok_or("has no pattern after the colon; * matches everything")?;
        Ok(Self { line, check, pattern })
    }

    pub fn covers(&self, finding: &Finding) -> bool {
        self.check.is_none_or(|check| check == finding.check) && self.matches(finding)
    }

    /// Whatever the check.
    pub fn matches(&self, finding: &Finding) -> bool {
        self.pattern.matches(finding)
    }

    pub fn pattern(&self) -> &str {
        self.pattern.text()
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}:{}", self.check.map_or("all", Check::name), self.pattern())
    }
}
