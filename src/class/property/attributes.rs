//! A property's attribute string, such as `T@"NSString",C,N,V_name`.
//!
//! Commas part the attributes. Each is a name, which is one byte or quoted text, and then a value.

use crate::class::encoding::{Cursor, Type};
use std::ffi::{CStr, CString};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Attribute<'a> {
    pub name: &'a [u8],
    pub value: &'a [u8],
}

const TYPE: &[u8] = b"T";

/// Splits any string into attributes.
#[inline(always)]
pub fn parse(text: &CStr) -> impl Iterator<Item = Attribute<'_>> {
    Attributes { text: text.into(), awaits_type: true }
}

struct Attributes<'a> {
    text: Cursor<'a>,
    awaits_type: bool,
}

impl<'a> Iterator for Attributes<'a> {
    type Item = Attribute<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<Attribute<'a>> {
        let text = &mut self.text;
        text.skip_while(|byte| byte == b',');
        let name = take_name(text)?;
        let start = *text;
        let value = text.take_while(|byte| byte != b',');
        // A type may hold commas, in brackets or quotes. Only the first is parsed as one, which
        // keeps the time linear.
        if matches!(name, b"T")
            && std::mem::take(&mut self.awaits_type)
            && !matches!(value, [b'@' | b'a'..=b'z' | b'B'..=b'Z'])
            && let Ok(found) = Type::parse(start)
        {
            *text = found.end;
            text.skip_while(|byte| byte != b',');
            return Some(Attribute { name, value: start.until(*text) });
        }
        Some(Attribute { name, value })
    }
}

#[inline(always)]
fn take_name<'a>(text: &mut Cursor<'a>) -> Option<&'a [u8]> {
    if text.eat(b'"') {
        let name = text.take_while(|byte| byte != b'"');
        text.take();
        return Some(name);
    }
    let mut is_first = true;
    Some(text.take_while(|_| std::mem::take(&mut is_first))).filter(|name| !name.is_empty())
}

/// Joins attributes, the type first and the rest in their order. Absent if the string would not
/// read back as the same attributes, as when a value holds a comma.
pub fn compose(attributes: &[Attribute]) -> Option<CString> {
    let mut attributes = attributes.to_vec();
    attributes.sort_by_cached_key(|attribute| usize::from(attribute.name != TYPE));
    let parts: Vec<_> = attributes
        .iter()
        .map(|&Attribute { name, value }| match name {
            [letter] if *letter != b',' => [name, value].concat(),
            _ => [b"\"", name, b"\"", value].concat(),
        })
        .collect();
    let text = CString::new(parts.join(&b',')).ok()?;
    parse(&text).eq(attributes).then_some(text)
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    fn attributes<'a>(pairs: &[(&'a str, &'a str)]) -> Vec<Attribute<'a>> {
        let attribute = |&(name, value): &(&'a str, &'a str)| Attribute {
            name: name.as_bytes(),
            value: value.as_bytes(),
        };
        pairs.iter().map(attribute).collect()
    }

    #[track_caller]
    fn assert_reads(text: &CStr, pairs: &[(&str, &str)]) {
        assert_eq!(parse(text).collect::<Vec<_>>(), attributes(pairs));
    }

    #[test]
    fn commas_inside_the_type_do_not_end_it() {
        assert_reads(c"T{Pair<int, 2>=[2i]},V_p", &[("T", "{Pair<int, 2>=[2i]}"), ("V", "_p")]);
        assert_reads(c"T@\"A<B,C>\",&", &[("T", "@\"A<B,C>\""), ("&", "")]);
    }

    #[test]
    fn odd_strings_still_split() {
        assert_reads(c"", &[]);
        assert_reads(c"T,R", &[("T", ""), ("R", "")]);
        assert_reads(c",,T{broken,N,", &[("T", "{broken"), ("N", "")]);
        assert_reads(c"\"long\"value,\"open", &[("long", "value"), ("open", "")]);
    }

    #[test]
    fn the_type_is_composed_first() {
        let given = attributes(&[("N", ""), ("note", "x"), ("T", "i"), ("C", "")]);
        assert_eq!(compose(&given).as_deref(), Some(c"Ti,N,\"note\"x,C"));
    }

    #[test]
    fn what_would_read_back_differently_is_refused() {
        assert_eq!(compose(&attributes(&[("V", "a,R")])), None);
        assert_eq!(compose(&attributes(&[("a\"b", "")])), None);
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
        })]

        #[test]
        fn composed_attributes_read_back(
            encoding in r"i|@|!\[16,16f\]|\{P<[a-c, ]{0,6}>=[dq]{0,3}\}",
            others in prop::collection::vec(("[A-S&,]|[a-z,]{2,5}", "[a-z_:\"{]{0,6}"), 0..8),
        ) {
            let mut pairs = vec![("T", encoding.as_str())];
            pairs.extend(others.iter().map(|(name, value)| (name.as_str(), value.as_str())));
            assert_reads(&compose(&attributes(&pairs)).unwrap(), &pairs);
        }
    }
}
