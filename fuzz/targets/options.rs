#![no_main]

use arcrt_findings::{Selection, parse_size};
use arcrt_fuzz::switch::Switch;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let text = String::from_utf8_lossy(input);
    // Neither case nor the space around a value matters.
    let retyped = format!(" {}\t", text.to_ascii_uppercase());
    assert_eq!(Switch::parse(&text), Switch::parse(&retyped));
    assert_eq!(parse_size(&text).ok(), parse_size(&retyped).ok());

    let (checks, complaint) = Selection::parse(&text);
    let (same_checks, same_complaint) = Selection::parse(&retyped);
    assert_eq!((checks, complaint.is_some()), (same_checks, same_complaint.is_some()));
    assert!(complaint.is_none_or(|complaint| !complaint.contains(char::is_control)));
});
