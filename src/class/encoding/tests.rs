use super::error::Cause;
use super::parser::MAX_DEPTH;
use super::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use std::alloc::Layout;
use std::ffi::CString;

/// The size and alignment of a type that must take up all of `text`.
fn measure(text: &str) -> Result<(usize, usize), Cause> {
    let text = CString::new(text).unwrap();
    let found = Type::parse(text.as_c_str().into()).map_err(|fault| fault.cause)?;
    assert_eq!(found.text(), text.as_bytes());
    Ok((found.size().map_err(|fault| fault.cause)?, found.alignment().unwrap()))
}

fn first_bits(record: &str) -> Vec<u32> {
    let record = CString::new(record).unwrap();
    let record = record.as_c_str().into();
    let mut bits = Vec::new();
    let mut member = Members::first(record).unwrap();
    while let Some(found) = member {
        bits.push(found.first_bit);
        member = Members::after(record, found).unwrap();
    }
    bits
}

fn types_of(signature: &str) -> Vec<String> {
    let signature = CString::new(signature).unwrap();
    Signature::new(signature.as_c_str().into())
        .map(|found| String::from_utf8(found.unwrap().text().to_vec()).unwrap())
        .collect()
}

#[test]
fn forms_that_clang_does_not_write_for_this_abi_are_measured() {
    assert_eq!(measure("![32,16f]"), Ok((32, 16)));
    assert_eq!(measure("{?=b3b30c}"), Ok((12, 4)));
    assert_eq!(first_bits("{?=b3b5b30b0cb40}"), [0, 3, 32, 64, 64, 72]);
    assert_eq!(first_bits("{?=b3i}"), [0, 32]);
}

#[test]
fn a_union_starts_every_member_at_zero_whatever_its_position_says() {
    assert_eq!(first_bits("(=?b3i5?b3i)"), [0; 5]);
}

#[test]
fn quoted_text_is_a_class_or_a_member_name_by_what_follows() {
    assert_eq!(first_bits(r#"{?="a"@"b"i"c"@"Class""d"^@"e"c"f"@"Last"}"#).len(), 6);
    assert_eq!(first_bits(r#"{?=@"Class"i}"#), [0, 64]);
}

#[test]
fn template_arguments_may_hold_brackets() {
    assert_eq!(measure("(U<void (*)(int)>=cd)"), Ok((8, 8)));
    assert_eq!(measure("{S<Point{1, 2}>=s}"), Ok((2, 2)));
}

#[test]
fn a_type_that_clang_left_out_can_be_skipped_but_not_measured() {
    for text in ["[2]", " ", "j ", r#"{?="v""n"i}"#, "{?=[3 ]}"] {
        assert_eq!(measure(text), Err(Cause::UnknownSize), "{text}");
    }
    assert_eq!(measure("{?=^}"), Ok((8, 8)));
    assert_eq!(types_of("24@0:8r^16"), ["", "@", ":", "r^"]);
}

#[test]
fn signatures_may_have_any_style_of_offset() {
    assert_eq!(types_of("v@:i"), ["v", "@", ":", "i"]);
    assert_eq!(types_of("Vv16@+8:+-12o^@-4"), ["Vv", "@", ":", "o^@"]);
    assert_eq!(types_of("@?<v@?@?<v@?>@\"<P>\">8i0"), ["@?<v@?@?<v@?>@\"<P>\">", "i"]);
}

#[test]
fn malformed_text_is_refused() {
    let cases = [
        "",
        "r",
        "x",
        "7",
        "}",
        "{",
        "{a",
        "{a=i",
        "{a=i)",
        "(a=i}",
        "{{i}}",
        "[",
        "[i]",
        "[2i",
        "[2ii]",
        "[-1i]",
        "b",
        "j",
        "j@",
        "@\"A",
        "@?<v",
        "{a=\"n",
        "{a=\"n\"",
        "{a=\"n\"5}",
        "!i",
        "![4i]",
        "![4,3i]",
        "![4,0i]",
        "^x",
        "{a=i5}",
    ];
    for text in cases {
        assert!(matches!(measure(text), Err(Cause::Expected(_))), "{text}");
    }
}

#[test]
fn sizes_past_the_address_space_are_refused() {
    let largest = isize::MAX as usize;
    assert_eq!(measure(&format!("[{largest}c]")), Ok((largest, 1)));
    for text in [
        format!("[{largest}s]"),
        format!("{{?=[{largest}c]c}}"),
        format!("(?=[{largest}c]s)"),
        format!("![8,{}c]", largest + 1),
        "[4294967296[4294967296c]]".into(),
        "[18446744073709551616c]".into(),
    ] {
        assert_eq!(measure(&text), Err(Cause::TooLarge), "{text}");
    }
}

#[test]
fn nesting_stops_at_the_limit() {
    for (open, close) in [("^", ""), ("[1", "]"), ("{a=", "}"), ("(a=", ")"), ("@?<", ">")] {
        let nested = |depth| measure(&format!("{}q{}", open.repeat(depth), close.repeat(depth)));
        assert_eq!(nested(MAX_DEPTH), Ok((8, 8)), "{open}");
        assert_eq!(nested(MAX_DEPTH + 1), Err(Cause::TooDeep), "{open}");
    }
}

#[test]
fn a_refusal_names_the_place_and_the_cause() {
    let text = c"{Point=dx}".into();
    assert_eq!(
        Type::parse(text).unwrap_err().within(text).to_string(),
        "invalid type encoding \"{Point=dx}\" at offset 8: 'x' stands where a type should be"
    );
}

/// An encoding, with the layout that Rust computes for it and the offsets of a structure's members.
#[derive(Clone, Debug)]
struct Model {
    text: String,
    layout: Layout,
    offsets: Vec<usize>,
}

fn model(text: impl Into<String>, layout: Layout) -> Model {
    Model { text: text.into(), layout: layout.pad_to_align(), offsets: Vec::new() }
}

fn structure(members: &[Model], name: &str) -> Model {
    let (mut text, mut layout, mut offsets) = (String::new(), Layout::new::<()>(), Vec::new());
    for member in members {
        let offset;
        (layout, offset) = layout.extend(member.layout).unwrap();
        offsets.push(offset);
        text = text + name + &member.text;
    }
    Model { offsets, ..model(format!("{{S={text}}}"), layout) }
}

fn union(members: &[Model]) -> Model {
    let size = members.iter().map(|member| member.layout.size()).max().unwrap_or(0);
    let alignment = members.iter().map(|member| member.layout.align()).max().unwrap_or(1);
    let text: String = members.iter().map(|member| member.text.as_str()).collect();
    model(format!("(?={text})"), Layout::from_size_align(size, alignment).unwrap())
}

fn models() -> impl Strategy<Value = Model> {
    let pointer = Layout::new::<usize>();
    let leaves = prop::sample::select(vec![
        model("c", Layout::new::<i8>()),
        model("rS", Layout::new::<u16>()),
        model("f", Layout::new::<f32>()),
        model("jf", Layout::new::<[f32; 2]>()),
        model("Ajf", Layout::new::<u64>()),
        model("T", Layout::new::<u128>()),
        model("@", pointer),
        model("@\"Class<P>\"", pointer),
        model("@?<v@?i>", pointer),
    ]);
    leaves.prop_recursive(5, 60, 6, move |inner| {
        let members = || prop::collection::vec(inner.clone(), 0..6);
        prop_oneof![
            inner.clone().prop_map(move |target| model(format!("^{}", target.text), pointer)),
            (inner.clone(), 0..9usize).prop_map(|(Model { text, layout, .. }, count)| {
                let array = Layout::from_size_align(layout.size() * count, layout.align());
                model(format!("[{count}{text}]"), array.unwrap())
            }),
            members().prop_map(|members| structure(&members, "")),
            members().prop_map(|members| structure(&members, "\"name\"")),
            members().prop_map(|members| union(&members)),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn layouts_agree_with_the_model(model in models()) {
        prop_assert_eq!(measure(&model.text), Ok((model.layout.size(), model.layout.align())));
        if model.text.starts_with('{') {
            let bits = model.offsets.iter().map(|&offset| offset as u32 * 8);
            prop_assert_eq!(first_bits(&model.text), bits.collect::<Vec<_>>());
        }
    }

    #[test]
    fn a_signature_splits_into_its_types(types in prop::collection::vec(models(), 0..5)) {
        let types: Vec<_> = types.into_iter().map(|model| model.text).collect();
        let signature: String = types.iter().map(|text| format!("{text}16")).collect();
        prop_assert_eq!(types_of(&signature), types);
    }

    #[test]
    fn a_record_that_is_cut_short_is_refused(member in models(), cut: prop::sample::Index) {
        let text = structure(&[member], "").text;
        prop_assert!(matches!(measure(&text[..cut.index(text.len())]), Err(Cause::Expected(_))));
    }
}
