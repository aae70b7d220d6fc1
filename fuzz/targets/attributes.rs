#![no_main]

use arcrt_fuzz::c_string;
use arcrt_fuzz::class::attributes::{compose, parse};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let text = c_string(input);
    let attributes: Vec<_> = parse(&text).collect();

    // Only commas and the quotes around names are dropped.
    let is_content = |byte: &&u8| !matches!(byte, b',' | b'"');
    let kept = attributes.iter().flat_map(|attribute| attribute.name.iter().chain(attribute.value));
    assert!(kept.filter(is_content).eq(text.as_bytes().iter().filter(is_content)));

    if let Some(composed) = compose(&attributes) {
        assert_eq!(compose(&parse(&composed).collect::<Vec<_>>()).as_ref(), Some(&composed));
    }
});
