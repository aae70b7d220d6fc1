#![no_main]

use arcrt_findings::{Check, Finding, Kind, Suppressions};

// The input is a file, then a zero, then the name in a finding.
libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let input = String::from_utf8_lossy(input);
    let (file, name) = input.split_once('\0').unwrap_or((&input, ""));
    let rules = match Suppressions::parse(file) {
        Ok(rules) => rules,
        Err(error) => return assert!(error.starts_with("line ") && !error.contains('\n')),
    };

    // Line endings change nothing, and one more rule affects only its own check.
    let edited = Suppressions::parse(&format!("{}\npools:*", file.replace('\n', "\r\n"))).unwrap();
    for &kind in Kind::ALL {
        let finding = Finding { class: Some(name.into()), ..Finding::new(kind, name, "") };
        let expected = !rules.covering(&finding).is_empty() || kind.check() == Check::Pools;
        assert_eq!(!edited.covering(&finding).is_empty(), expected);
    }
});
