//! The suppressions file: lines of `check:pattern`.

use crate::finding::Finding;
use crate::frame::Frame;
use crate::syntax::Check;
use std::path::Path;

#[derive(Default, Debug)]
pub struct Suppressions(Vec<Rule>);

#[derive(Debug)]
struct Rule {
    /// Absent for a rule about every check.
    check: Option<Check>,
    pattern: String,
}

impl Suppressions {
    /// The error names the file, and the line if one is at fault.
    pub fn read(path: &Path) -> Result<Self, String> {
        std::fs::read_to_string(path)
            .map_err(|error| error.to_string())
            .and_then(|text| Self::parse(&text))
            .map_err(|error| format!("cannot use the suppressions in {}: {error}", path.display()))
    }

    pub fn parse(text: &str) -> Result<Self, String> {
        let lines = text.trim_start_matches('\u{feff}').lines().zip(1usize..);
        lines
            .flat_map(|(line, number)| line.split('\r').map(move |line| (line, number)))
            .map(|(line, number)| (line.split('#').next().unwrap_or_default().trim(), number))
            .filter(|(line, _)| !line.is_empty())
            .map(|(line, number)| {
                Rule::parse(line).map_err(|error| format!("line {number} ({line:?}) {error}"))
            })
            .collect::<Result<_, _>>()
            .map(Self)
    }

    /// Whether a rule for `check` matches the whole of one of a finding's `names`.
    pub fn cover(&self, check: Check, names: &[&str]) -> bool {
        let mut rules = self.0.iter().filter(|rule| rule.check.is_none_or(|own| own == check));
        rules.any(|rule| names.iter().any(|name| matches(&rule.pattern, name)))
    }
}

impl Finding {
    /// What a suppression may match.
    pub fn names(&self) -> Vec<&str> {
        let own = self.class.iter().chain(&self.variable).chain(&self.selector).chain(&self.path);
        let linked = self.links().flat_map(|link| [&link.class, &link.name]);
        let frames = self.traces.iter().flat_map(|trace| &trace.frames);
        let frames = frames.chain(self.links().flat_map(|link| &link.site));
        own.chain(linked).map(String::as_str).chain(frames.flat_map(Frame::names)).collect()
    }
}

impl Rule {
    fn parse(line: &str) -> Result<Self, &'static str> {
        const BAD_START: &str = "must begin with zombies:, races:, leaks:, pools: or all:";
        let (word, pattern) = line.split_once(':').ok_or(BAD_START)?;
        let check = match (Check::named(word.trim()), word.trim()) {
            (Some(check), _) if check != Check::Census => Some(check),
            (_, word) if word == "*" || word.eq_ignore_ascii_case("all") => None,
            _ => return Err(BAD_START),
        };
        let pattern = pattern.split_whitespace().collect::<Vec<_>>().join(" ");
        if pattern.is_empty() {
            return Err("has no pattern after the colon; * matches everything");
        }
        Ok(Self { check, pattern })
    }
}

/// `*` is the only special character, since method names are full of brackets.
fn matches(pattern: &str, name: &str) -> bool {
    let mut pieces = pattern.split('*');
    let Some(rest) = pieces.next().and_then(|first| name.strip_prefix(first)) else { return false };
    let Some(last) = pieces.next_back() else { return rest.is_empty() };
    rest.strip_suffix(last)
        .and_then(|middle| pieces.try_fold(middle, |rest, piece| Some(rest.split_once(piece)?.1)))
        .is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_must_match_a_whole_name() {
        for pattern in ["-[Ledger post:]", "*", "-[Ledger *]", "*Ledger*post*", "-[Ledger post:]*"]
        {
            assert!(matches(pattern, "-[Ledger post:]"), "{pattern}");
        }
        for pattern in ["Ledger", "-[Ledger", "*post*Ledger*", "-[Ledger post:]*]"] {
            assert!(!matches(pattern, "-[Ledger post:]"), "{pattern}");
        }
    }

    #[test]
    fn files_are_read_as_people_save_them() {
        let text =
            "\u{feff}# known\r\n\r\n  Leak : Ledger  # why\r\nall:-[Feed\u{a0} poll:]\rpools:x";
        let rules = Suppressions::parse(text).unwrap();
        assert!(rules.cover(Check::Leaks, &["main", "Ledger"]));
        assert!(!rules.cover(Check::Zombies, &["Ledger"]));
        assert!(rules.cover(Check::Races, &["-[Feed poll:]"]));
        assert!(rules.cover(Check::Pools, &["x"]));
    }

    #[test]
    fn a_bad_line_is_named() {
        for bad in ["Ledger", "leeks:Ledger", "leaks:", "census:Ledger", "-[Ledger post:]"] {
            let error = Suppressions::parse(&format!("# one\npools:*\n{bad}\n")).unwrap_err();
            assert!(error.starts_with("line 3") && error.contains(bad), "{error}");
        }
    }
}
