//! The suppressions file: lines of `check:pattern`.

mod index;
mod pattern;
#[cfg(test)]
mod tests;

use crate::finding::Finding;
use crate::frame::Frame;
use crate::syntax::Check;
use index::Index;
use pattern::{Pattern, texts_of_finding, texts_of_frame};
use std::fmt;
use std::path::Path;

#[derive(Clone, Default, Debug)]
pub struct Suppressions {
    rules: Vec<Rule>,
    index: Index,
}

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
        let rules = lines
            .zip(1..)
            .map(|(line, number)| (line.split('#').next().unwrap_or_default().trim(), number))
            .filter(|(line, _)| !line.is_empty())
            .map(|(line, number)| {
                Rule::parse(line, number).map_err(|why| format!("line {number} ({line:?}) {why}"))
            })
            .collect::<Result<Vec<_>, _>>()?;
        Ok(Self { index: Index::of(&rules)?, rules })
    }

    pub fn rules(&self) -> &[Rule] {
        &self.rules
    }

    fn candidates(&self, texts: impl Iterator<Item = String>) -> impl Iterator<Item = &Rule> {
        self.index.candidates(texts).into_iter().map(|index| &self.rules[index])
    }

    /// The rules, for any check, that match a finding.
    pub fn matching(&self, finding: &Finding) -> impl Iterator<Item = &Rule> {
        self.candidates(texts_of_finding(finding)).filter(|rule| rule.pattern.matches(finding))
    }

    /// The lines of the rules that cover a finding.
    pub fn covering(&self, finding: &Finding) -> Vec<usize> {
        self.matching(finding)
            .filter(|rule| rule.is_for(finding.check))
            .map(|rule| rule.line)
            .collect()
    }

    /// The lines of the rules, for any check, that name this frame of a stack.
    pub fn naming(&self, frame: &Frame) -> impl Iterator<Item = usize> {
        let rules = self.candidates(texts_of_frame(frame));
        rules.filter(|rule| rule.pattern.matches_frame(frame)).map(|rule| rule.line)
    }
}

impl Rule {
    pub(crate) fn parse(text: &str, line: usize) -> Result<Self, &'static str> {
        const BAD_START: &str = "must begin with zombies:, races:, leaks:, pools: or all:";
        let (word, pattern) = text.split_once(':').ok_or(BAD_START)?;
        let word = word.trim().trim_end_matches("(warning)").trim_end_matches("(held back)").trim();
        let check = match Check::named(word) {
            Some(check) if Check::ALL.contains(&check) => Some(check),
            _ if word == "*" || word.eq_ignore_ascii_case("all") => None,
            _ => return Err(BAD_START),
        };
        let pattern =
            Pattern::new(pattern).ok_or("has no pattern after the colon; * matches everything")?;
        Ok(Self { line, check, pattern })
    }

    pub fn is_for(&self, check: Check) -> bool {
        self.check.is_none_or(|own| own == check)
    }

    pub fn covers(&self, finding: &Finding) -> bool {
        self.is_for(finding.check) && self.pattern.matches(finding)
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
