use super::pattern::glob;
use super::*;
use crate::examples::{frame, zombie};
use crate::{Event, Kind, LedgerLine};

fn covers(rule: &str, finding: &Finding) -> bool {
    Suppressions::parse(rule).unwrap().covering(finding) == [1]
}

#[test]
fn a_pattern_must_match_a_whole_name() {
    for pattern in ["-[Ledger post:]", "*", "-[Ledger *]", "*Ledger*post*", "-[Ledger post:]*"] {
        assert!(glob(pattern, "-[Ledger post:]"), "{pattern}");
    }
    for pattern in ["Ledger", "-[Ledger", "*post*Ledger*", "-[Ledger post:]*]"] {
        assert!(!glob(pattern, "-[Ledger post:]"), "{pattern}");
    }
}

#[test]
fn what_a_report_shows_can_be_copied() {
    let first_line = "message -hash sent to a dead Ledger, at -[Report print] z.m:4 (0x5581c0)";
    for pattern in [
        "-hash",
        "z.m:4",
        "src/z.m:4",
        "./src/z.m:4",
        "/project/src/z.m:4",
        "\"Ledger\"",
        "'-hash'",
        "“main”",
        "-[Report print] z.m:4",
        "message -hash sent to a dead Ledger",
        first_line,
    ] {
        assert!(covers(&format!("zombies: {pattern}"), &zombie(4)), "{pattern}");
    }
    for pattern in ["-has", "z.m:40", "rc/z.m:4", "\"Ledg\"", "main z.m:4", "*dead*", "\"\""] {
        assert!(!covers(&format!("zombies: {pattern}"), &zombie(4)), "{pattern}");
    }
}

#[test]
fn the_background_of_a_zombie_is_matched_only_by_its_line() {
    let mut finding = zombie(4);
    let frames = vec![frame("bystander", "/project/other.m", 9)];
    finding.history.push(Event { frames: frames.clone(), ..Event::default() });
    finding.ledger.push(LedgerLine { frames, ..LedgerLine::default() });
    assert!(covers("all:other.m:9", &finding));
    assert!(!covers("all:bystander", &finding) && !covers("all:other*", &finding));
    (finding.kind, finding.check) = (Kind::Lost, Check::Leaks);
    assert!(covers("leaks (warning): bystander", &finding));
}

#[test]
fn files_are_read_as_people_save_them() {
    let text = "\u{feff}# known\r\n\r\n  Zombie : Ledger  # why\r\nall:-[Report\u{a0} print]\r\
                pools:Ledger\n\u{feff}*:main";
    assert_eq!(Suppressions::parse(text).unwrap().covering(&zombie(4)), [3, 4, 6]);
}

#[test]
fn a_bad_line_is_named() {
    for bad in
        ["Ledger", "leeks:Ledger", "leaks:", "census:Ledger", "heap:Ledger", "-[Ledger post:]"]
    {
        let error = Suppressions::parse(&format!("# one\npools:*\n{bad}\n")).unwrap_err();
        assert!(error.starts_with("line 3") && error.contains(bad), "{error}");
    }
    let error = Suppressions::decode(b"pools:*\r\n# caf\xe9\r\n").unwrap_err();
    assert!(error.starts_with("line 2 is not UTF-8"), "{error}");
}

#[test]
fn a_finding_is_compared_with_few_of_many_rules() {
    let rule = |n| format!("zombies:message -hash sent to *, at -[Old{n} print] *\nall:z.m:{n}\n");
    let rules = Suppressions::parse(&(1000..3000).map(rule).collect::<String>()).unwrap();
    assert_eq!(rules.candidates(texts_of_finding(&zombie(2999))).count(), 1);
    assert_eq!(rules.covering(&zombie(2999)), [4000]);
    assert_eq!(Vec::from_iter(rules.naming(&frame("f", "/src/z.m", 1000))), [2]);
}

#[test]
fn a_rule_for_the_caller_of_a_tail_call_still_covers_it() {
    let (mut finding, rule) = (zombie(4), "zombies:message -hash sent to a dead Ledger, at main *");
    assert!(!covers(rule, &finding));
    finding.traces[0].frames[0].tail_call = Some(crate::TailCall::Here);
    assert!(covers(rule, &finding));
}
