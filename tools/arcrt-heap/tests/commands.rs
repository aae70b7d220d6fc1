//! The commands that read files, on the stored snapshot. `c_tests/check/snapshots.arc.m` has `take`.

use serde_json::{Value, json};
use std::process::{Command, Output};

const STORED: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/../../crates/heap-graph/tests/stored/version-1.heapsnapshot"
);

fn run(arguments: &[&str]) -> Output {
    Command::new(env!("CARGO_BIN_EXE_arcrt-heap")).args(arguments).output().unwrap()
}

fn output(arguments: &[&str]) -> String {
    let output = run(arguments);
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

fn json(arguments: &[&str]) -> Value {
    serde_json::from_str(&output(&[arguments, &["--json"]].concat())).unwrap()
}

#[track_caller]
fn assert_refused(arguments: &[&str], reason: &str) {
    let output = run(arguments);
    let said = String::from_utf8_lossy(&output.stderr);
    assert_eq!(
        (output.status.code(), said.lines().count(), &output.stdout[..]),
        (Some(1), 1, &[][..]),
        "{said}"
    );
    assert!(said.contains(reason), "{said}");
}

/// Runs `check` on the path of an edited copy of the stored file.
fn with_edited(edit: impl FnOnce(String) -> String, check: impl FnOnce(&str)) {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, edit(std::fs::read_to_string(STORED).unwrap())).unwrap();
    check(file.path().to_str().unwrap());
}

#[test]
fn top_sorts_filters_and_limits() {
    let expected = "\
server[4242]: 12 objects in 5.5 kB, and 500 B of other memory

Count    Size  Retained  Made  Freed  Class
    1    32 B    5.4 kB     -      -  Registry
    5  5.2 kB    5.2 kB    12      7  Session
... and 8 more (--limit all shows them)
";
    assert_eq!(output(&["top", STORED, "-n", "2"]), expected);
    assert_eq!(json(&["top", STORED, "--sort", "COUNT"])["classes"][0]["class"], "Session");
    let site = json!({"function": "-[Server accept]", "file": "/src/server.m", "line": 41, "is_own": true});
    assert_eq!(
        json(&["top", STORED, "--by", "site", "--filter", " Server.M:41"])["sites"],
        json!([{"class": "Session", "count": 5, "size": 5240, "retained": 5240, "site": site}])
    );
}

#[test]
fn why_tells_a_list_as_one_step() {
    let expected = "\
Session: 5 objects in 5.2 kB, retaining 5.2 kB

Shortest paths from roots:
  sharedRegistry -> Registry._newest -> Session (5)
      repeats Session._next
      the longest path has 6 steps
      such as 0x560000000200

Retains that no release has matched:
  5  -[Registry add:] server.m:22

Allocated at:
  5  -[Server accept] server.m:41
";
    assert_eq!(output(&["why", STORED, "Session"]), expected);
    let one = json(&["why", STORED, " 0X560000000400"]);
    assert_eq!((&one["count"], &one["retained"]), (&json!(1), &json!(4192)));
    assert!(output(&["why", STORED, "Request"]).contains("has been freed"));
    assert!(output(&["why", STORED, "Lost"]).contains("(no owner) -> Lost (1)"));
    assert!(output(&["why", STORED, "Session", "--dot"]).contains("n1 -> n2 [label=\"_newest\"]"));
}

#[test]
fn diff_names_the_site_and_the_holder() {
    let earlier = |text: String| {
        text.replace("\"age\":2500000", "\"age\":1000000")
            .replace(",0,2,94557999989248,", ",0,1,94557999989248,")
    };
    with_edited(earlier, |old| {
        let expected = "\
Made in the 1.5 s between, and still alive: 1 object in 1.0 kB

New    Size  Gone  Class
  1  1.0 kB     1  Session
                     made at -[Server accept] server.m:41
                     held by Registry._newest
";
        assert_eq!(output(&["diff", old, STORED]), expected);
        assert_eq!(json(&["diff", old, STORED, "--filter", "_newest"])["objects"], 1);
        assert_eq!(json(&["diff", old, STORED, "--filter", "_oldest"])["objects"], 0);
        assert_refused(&["diff", STORED, old], "name the earlier first");
    });
    let other = |text: String| text.replace("\"started\":17", "\"started\":18");
    with_edited(other, |other| assert_refused(&["diff", STORED, other], "different processes"));
}

#[test]
fn stacks_are_folded() {
    let line = "main;-[Server accept];NSAllocate;Session";
    assert!(output(&["stacks", STORED]).contains(&format!("{line} 5240\n")));
    assert!(output(&["stacks", STORED, "--weight", "count"]).contains(&format!("{line} 5\n")));
}

#[test]
fn a_name_stays_text() {
    const NAME: &str = "Odd\"\\;&lt;\u{1b}[2J\né";
    assert!(output(&["top", STORED]).contains(r#"Odd"\;&lt;\u{1b}[2J\né"#));
    assert!(output(&["stacks", STORED]).contains("\nOdd\"\\,&lt,\\u{1b}[2J\\né 8\n"));
    assert!(
        output(&["why", STORED, NAME, "--dot"]).contains(r#""Odd\"\\;&amp;lt;\\u{1b}[2J\\né (1)""#)
    );
    assert_eq!(json(&["why", STORED, NAME])["class"], NAME);
    assert_refused(&["why", STORED, "Odd"], r"\u{1b}[2J\né");
}

#[test]
fn bad_input_gets_one_line() {
    let refused = |edit: fn(String) -> String, reason| {
        with_edited(edit, |path| assert_refused(&["top", path], reason));
    };
    refused(|text| text[..text.len() / 2].into(), "truncated");
    refused(|text| text.replace("\"arcrt\":", "\"other\":"), "another producer");
    refused(|text| text.replace("\"version\":1", "\"version\":3"), "version 3, newer");
    refused(|text| text.replace("\"arcrt_edges\"", "\"other\""), "\"arcrt_edges\" is missing");
    refused(|text| text.repeat(2), "damaged");
    refused(|_| "{\"findings\": []}".into(), "not a heap snapshot");
    refused(|_| "hello".into(), "not a heap snapshot");
    assert_refused(&["top", "/"], "Is a directory");
    assert_refused(&["top", "missing"], "cannot read missing: No such file");
    assert_refused(&["why", STORED, "sesion"], "the nearest are: Session");
    assert_refused(&["why", STORED, "0x10"], "no object in the snapshot is at 0x10");
    assert_refused(&["take", "2000000000", "unused"], "there is no process 2000000000");
}
