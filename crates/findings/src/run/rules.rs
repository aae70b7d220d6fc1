//! Help with suppressions: rules for what a run found, and what became of the rules that it had.

use super::spelling::Spelling;
use super::whole::Run;
use crate::finding::Finding;
use crate::frame::Frame;
use crate::kind::{Kind, Level};
use crate::suppressions::{Rule, Suppressions};
use std::collections::{BTreeMap, BTreeSet};

/// Each is compared with every name of the run, so their number is bounded.
const MOST_RULES_TO_SPELL: usize = 100;

impl Run {
    /// A suppressions file that covers every finding, and as little else as it can.
    pub fn to_rules(&self) -> String {
        let mut rules = BTreeMap::new();
        let findings = self.sightings.iter().map(|sighting| &sighting.finding);
        for finding in findings.filter(|finding| finding.level != Level::HeldBack) {
            rules.entry(rule_for(finding)).or_insert_with(|| finding.headline());
        }
        let entry = |(rule, headline): (String, String)| {
            format!("# {}\n{rule}\n", headline.replace(char::is_control, " "))
        };
        rules.into_iter().map(entry).collect::<Vec<_>>().join("\n")
    }

    pub(super) fn unused<'a>(&self, all: &'a Suppressions) -> impl Iterator<Item = &'a Rule> {
        all.rules().iter().filter(|rule| !self.used_rules.contains(&rule.line))
    }

    /// For each unused rule, one like it that covers a finding of this run, if there is one. The
    /// search ends when it has found `most`.
    pub(super) fn near_misses<'a>(
        &self,
        all: &'a Suppressions,
        mut most: usize,
    ) -> Vec<(&'a Rule, Option<String>)> {
        if self.unused(all).next().is_none() {
            return Vec::new();
        }
        let bugs = self.bugs();
        let (mut names, mut matched) = (BTreeSet::new(), BTreeMap::new());
        for finding in bugs.iter().map(|bug| bug.finding) {
            for rule in all.matching(finding) {
                matched.entry(rule.line).or_insert(finding.check);
            }
            let selector = finding.selector.iter().map(|selector| format!("-{selector}"));
            let places =
                finding.frames().map(|it| Frame { function: None, ..it.clone() }.to_string());
            let own = finding.names().map(String::from).chain(selector).chain(places);
            names.extend(own.map(|name| (finding.check.name(), name)));
        }
        let names: Vec<_> = names.iter().map(|entry| (Spelling::of(&entry.1), entry)).collect();
        let mut tries = MOST_RULES_TO_SPELL;
        let mut near_miss = |rule: &Rule| {
            if let Some(&check) = matched.get(&rule.line) {
                return (!rule.is_for(check))
                    .then(|| format!("{}:{}", check.name(), rule.pattern()));
            }
            tries = tries.checked_sub(1)?;
            let pattern = Spelling::of(rule.pattern().trim_matches(['*', '"', '\'']));
            let scored =
                names.iter().filter_map(|(name, entry)| Some((pattern.likeness(name)?, entry)));
            let (_, (check, name)) = scored.max_by(|a, b| a.0.total_cmp(&b.0))?;
            Some(format!("{check}:{}", as_pattern(name)))
        };
        let with_hint = |rule| {
            let hint = (most > 0).then(|| near_miss(rule)).flatten();
            most -= usize::from(hint.is_some());
            (rule, hint)
        };
        self.unused(all).map(with_hint).collect()
    }
}

/// It names no line, so that it outlasts edits to the file.
fn rule_for(finding: &Finding) -> String {
    let first_line = finding.site().map(|site| {
        let function = site.function.as_ref().map(|name| format!("{name} ")).unwrap_or_default();
        format!("{}, at {function}*", finding.summary)
    });
    let candidates = [
        finding.group.clone(),
        finding.path.clone().filter(|_| finding.cycle.is_some()),
        finding.variable.clone().filter(|_| finding.kind == Kind::Overlap),
        first_line,
        Some(finding.summary.clone()),
        finding.class.clone(),
    ];
    let rule = |name: &str| format!("{}:{}", finding.check.name(), as_pattern(name));
    let mut rules = candidates.iter().flatten().map(|name| rule(name));
    let works = |text: &String| Rule::parse(text, 0).is_ok_and(|rule| rule.covers(finding));
    rules.find(works).unwrap_or_else(|| rule("*"))
}

/// `*` stands in for what a rule cannot spell, and for the length of a run in a cycle: `(x12)`.
fn as_pattern(name: &str) -> String {
    let is_unspellable = |c: char| c == '#' || c.is_control() || c.is_whitespace() && c != ' ';
    let is_length = |word: &str| {
        let digits = word.strip_prefix("(x").and_then(|rest| rest.strip_suffix(')'));
        digits.is_some_and(|digits| digits.parse::<u64>().is_ok())
    };
    let name = name.replace(is_unspellable, "*").replace("  ", "*");
    name.split(' ')
        .map(|word| if is_length(word) { "(x*)" } else { word })
        .collect::<Vec<_>>()
        .join(" ")
}
