use super::*;
use crate::examples::{frame, zombie};
use crate::log::{CensusRow, Line, Obstacle, Record};
use crate::{Event, Finding, Kind, LedgerLine, Level, Link, Style, Suppressions, Tally};
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::path::Path;

// What release 0.1.0 wrote for `c_tests/check/parts/shop.m`.
const RELEASED_REPORT: &str = include_str!("../../samples/0.1.0/report.json");

fn read(log: &str) -> Run {
    let mut reader = LogReader::default();
    reader.read(log.as_bytes());
    reader.finish()
}

fn line(pid: u32, record: Record) -> String {
    let line =
        Line { version: 1, pid, program: Some("/project/report".into()), started: 5, record };
    serde_json::to_string(&line).unwrap() + "\n"
}

fn found(pid: u32, finding: Finding) -> String {
    line(pid, Record::Finding { number: 1, count: 1, seen: false, finding: finding.into() })
}

/// Each finding has a process of its own.
fn run_of(findings: impl IntoIterator<Item = Finding>) -> Run {
    let process = |(finding, pid): (Finding, u32)| {
        let start = Record::Start { command: format!("./test {pid}").into() };
        line(pid, start) + &found(pid, finding) + &line(pid, Record::End)
    };
    read(&findings.into_iter().zip(1..).map(process).collect::<String>())
}

fn summary(run: &Run, rules: &str) -> String {
    let rules = Suppressions::parse(rules).unwrap();
    run.summary(&Manner { style: Style::Plain, suppressions: ("known", &rules) })
}

fn sarif(run: &Run, root: &str) -> Value {
    serde_json::from_str::<Value>(&run.to_sarif(Path::new(root))).unwrap()["runs"][0].take()
}

fn cycle() -> Finding {
    let site = Some(frame("link_up", "z.m", 10));
    let link = Link { class: "Order".into(), name: "Order._next".into(), site, ..Link::default() };
    let path = Some("Order._next -> Order".into());
    Finding { cycle: Some(vec![link]), path, ..Finding::new(Kind::Cycle, "a cycle", "") }
}

/// The path and the type of each value that is not null.
fn shape(value: &Value, path: &str) -> BTreeSet<String> {
    match value {
        Value::Null => BTreeSet::new(),
        Value::Array(items) => {
            items.iter().flat_map(|it| shape(it, &format!("{path}[]"))).collect()
        }
        Value::Object(fields) => {
            fields.iter().flat_map(|(name, it)| shape(it, &format!("{path}.{name}"))).collect()
        }
        _ => [format!("{path}: {:?}", std::mem::discriminant(value))].into(),
    }
}

#[test]
fn the_report_keeps_every_field_of_the_released_one() {
    let history = vec![Event { frames: vec![frame("f", "z.m", 3)], ..Event::default() }];
    let mut run = run_of([Finding { history, address: Some(16), ..zombie(4) }, cycle()]);
    let row = CensusRow { class: "Order".into(), site: "z.m:1".into(), count: 1, bytes: 16 };
    run.censuses.push((0, vec![row]));
    let report = run.to_json(Ending { exit_code: Some(0), signal: None }, &Suppressions::default());
    let [new, old] = [&*report, RELEASED_REPORT].map(|it| shape(&it.parse().unwrap(), ""));
    assert_eq!(Vec::from_iter(old.difference(&new)), [""; 0]);
    assert_eq!(run.sightings[1].finding, cycle());
}

#[test]
fn a_long_list_is_abridged_but_whole() {
    let text = summary(&run_of((1..=600).map(zombie)), "");
    assert_eq!(text.matches("What to do").count(), 500);
    assert_eq!(text.matches("#1 zombies: message").count(), 600);
    assert_eq!(text.matches("only first lines are shown").count(), 1);
}

#[test]
fn one_bug_in_many_processes_is_one_entry() {
    let text = summary(&run_of(vec![zombie(4); 200].into_iter().chain([zombie(5)])), "");
    assert_eq!(text.matches("What to do").count(), 2, "{text}");
    for part in [
        "arcrt-check: from ./test 1\nobjc[1]: #1 zombies: message -hash",
        "201 processes checked\narcrt-check: 2 findings in 201 processes (zombies: 2)\n",
        "z.m:4\n    200 times in 200 processes: ./test 1; ./test 10; ./test 100; and 197 more\n",
    ] {
        assert!(text.contains(part), "{part} in {text}");
    }
}

#[test]
fn a_group_is_one_bug_at_its_highest_level() {
    let member = |summary: &str, line, level| Finding {
        summary: summary.into(),
        group: Some("worker".into()),
        level,
        ..zombie(line)
    };
    let run = run_of([member("one", 4, Level::Warning), member("other", 5, Level::Error)]);
    let bugs: Vec<_> = run.bugs().iter().map(|bug| (bug.count, bug.finding.level)).collect();
    assert_eq!(bugs, [(2, Level::Error)]);
}

#[test]
fn a_damaged_log_fails_the_run_and_spares_the_other_lines() {
    let (whole, count) = (found(1, zombie(4)), line(1, Record::Count { number: 1, count: 7 }));
    let run = read(&format!("{count}{}\0\0\0{whole}", &whole[..40]));
    assert_eq!((run.losses.len(), run.sightings[0].count), (1, 7));
    assert!(read(&count).fails() && read(&line(1, Record::Lost { reason: "why".into() })).fails());
}

#[test]
fn warnings_and_an_empty_run_fail_only_if_strict() {
    let warning = run_of([Finding { level: Level::Warning, ..zombie(4) }]);
    assert!(warning.to_junit().contains(r#"failures="0" errors="0" skipped="1""#));
    for run in [warning, read("")] {
        assert!(!run.fails());
        assert!(Run { strict: true, ..run }.fails());
    }
}

#[test]
fn a_child_that_links_the_runtime_needs_no_preload() {
    let child = |name: &'static str| {
        line(9, Record::OutOfReach { child: name.into(), obstacle: Obstacle::NoPreload })
    };
    let run = read(&(child("./report") + &child("./other") + &found(1, zombie(4))));
    assert_eq!(run.out_of_reach.iter().map(|it| &it.command).collect::<Vec<_>>(), ["./other"]);
}

#[test]
fn an_unused_rule_gets_its_near_miss() {
    let rules = "zombies:Ledgr\nleaks:Ledger\nzombies:Report print\nall:z.m:5\nzombies:Unrelated";
    let text = summary(&run_of([zombie(4)]), rules);
    let expected = "  known:1: zombies:Ledgr; did you mean zombies:Ledger\n  \
        known:2: leaks:Ledger; did you mean zombies:Ledger\n  \
        known:3: zombies:Report print; did you mean zombies:-[Report print]\n  \
        known:4: all:z.m:5; did you mean zombies:z.m:4\n  known:5: zombies:Unrelated\n";
    assert!(text.contains(expected), "{text}");
}

#[test]
fn written_rules_cover_their_findings_after_an_edit_and_no_others() {
    let odd = Finding { summary: "a #1\tclass  died".into(), ..zombie(4) };
    let grouped =
        Finding { group: Some("worker".into()), ..Finding::new(Kind::NoPool, "stray", "") };
    let run = run_of([zombie(4), odd, grouped.clone(), cycle()]);
    let rules = Suppressions::parse(&run.to_rules()).unwrap();
    let covers = |finding: &Finding| rules.covering(finding).len() == 1;
    assert!(run.sightings.iter().all(|it| covers(&it.finding)), "{}", run.to_rules());
    assert!(covers(&zombie(40)) && covers(&Finding { summary: "another".into(), ..grouped }));
    assert!(!covers(&Finding { site: Some(frame("elsewhere", "z.m", 4)), ..zombie(4) }));
}

#[test]
fn sarif_has_relative_paths_and_fingerprints_that_outlast_edits() {
    let at = |line, file| Finding { site: Some(frame("f", file, line)), ..zombie(line) };
    let before =
        sarif(&run_of([at(4, "/project/out/../a b/z.m"), at(8, "/other/z.m")]), "/project");
    let place = |index: usize| &before["results"][index]["locations"][0]["physicalLocation"];
    let relative = json!({ "uri": "a%20b/z.m", "uriBaseId": "%SRCROOT%" });
    let region = json!({ "startLine": 4, "startColumn": 1, "endLine": 4 });
    assert_eq!(*place(0), json!({ "artifactLocation": relative, "region": region }));
    assert_eq!(place(1)["artifactLocation"], json!({ "uri": "file:///other/z.m" }));

    let after = sarif(&run_of([at(18, "/moved/z.m"), at(9, "/moved/z.m")]), "/moved");
    let print = |run: &Value, index: usize| {
        run["results"][index]["partialFingerprints"]["primaryLocationLineHash"].clone()
    };
    assert_eq!([print(&before, 0), print(&before, 1)], [print(&after, 1), print(&after, 0)]);
    assert_ne!(print(&before, 0), print(&before, 1));
}

#[test]
fn sarif_has_what_github_requires() {
    let run = sarif(&run_of([zombie(4), Finding::new(Kind::Lost, "lost", "")]), "/project");
    let rules = run["tool"]["driver"]["rules"].as_array().unwrap();
    assert_eq!(rules.len(), Kind::ALL.len());
    for result in run["results"].as_array().unwrap() {
        let rule = rules.iter().find(|rule| rule["id"] == result["ruleId"]).unwrap();
        for name in ["shortDescription", "fullDescription", "help"] {
            assert_ne!(rule[name]["text"].as_str().unwrap(), "");
        }
        assert!(result["locations"][0]["physicalLocation"]["region"]["startLine"].is_u64());
    }
    let steps = &run["results"][0]["codeFlows"][0]["threadFlows"][0]["locations"];
    assert_eq!(steps[0]["location"]["message"]["text"], "This use: main z.m:99");
}

#[test]
fn names_stay_text_on_a_terminal() {
    let name = || "A\x1b[2J\n::error::".to_owned();
    let finding = Finding {
        summary: name(),
        notes: vec![name()],
        advice: name(),
        held_by: vec![Link { name: name(), ..Link::default() }],
        holds: vec![Tally { class: name(), ..Tally::default() }],
        ledger: vec![LedgerLine { note: Some(name()), ..LedgerLine::default() }],
        site: Some(frame(&name(), "z.m", 4)),
        ..zombie(4)
    };
    let text = summary(&Run { losses: vec![name()], ..run_of([finding]) }, "");
    assert!(!text.contains('\x1b') && !text.contains("\n::"), "{text}");
    assert_eq!(text.matches(r"A\u{1b}[2J").count(), 8, "{text}");
}

#[test]
fn names_stay_text_in_junit() {
    let xml = run_of([Finding { summary: "<a href=\"x\">&\u{1}".into(), ..zombie(4) }]).to_junit();
    assert!(
        xml.contains(r#"name="&lt;a href=&quot;x&quot;&gt;&amp; , at -[Report print] z.m:4""#),
        "{xml}"
    );
    assert!(xml.contains(r#"tests="2" failures="1" errors="0""#) && !xml.contains('\u{1}'));
}
