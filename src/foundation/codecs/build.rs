//! Lists the code points of each standard character set, so that no program has to at run time.

use std::path::Path;
use std::{env, fs};

use unicode_properties::GeneralCategory::{self, *};
use unicode_properties::UnicodeGeneralCategory;

const LETTERS: &[GeneralCategory] =
    &[UppercaseLetter, LowercaseLetter, TitlecaseLetter, ModifierLetter, OtherLetter];
const MARKS: &[GeneralCategory] = &[NonspacingMark, SpacingMark, EnclosingMark];
const NUMBERS: &[GeneralCategory] = &[DecimalNumber, LetterNumber, OtherNumber];
const SYMBOLS: &[GeneralCategory] = &[MathSymbol, CurrencySymbol, ModifierSymbol, OtherSymbol];
const PUNCTUATION: &[GeneralCategory] = &[
    ConnectorPunctuation,
    DashPunctuation,
    OpenPunctuation,
    ClosePunctuation,
    InitialPunctuation,
    FinalPunctuation,
    OtherPunctuation,
];

const SETS: &[(&str, &[&[GeneralCategory]])] = &[
    ("ALPHANUMERICS", &[LETTERS, MARKS, NUMBERS]),
    ("CONTROLS", &[&[Control, Format]]),
    ("DIGITS", &[&[DecimalNumber]]),
    ("LETTERS", &[LETTERS, MARKS]),
    ("LOWERCASE", &[&[LowercaseLetter]]),
    ("MARKS", &[MARKS]),
    ("PUNCTUATION", &[PUNCTUATION]),
    ("SPACES", &[&[SpaceSeparator]]),
    ("SYMBOLS", &[SYMBOLS]),
    ("TITLECASE", &[&[TitlecaseLetter]]),
    ("UNASSIGNED", &[&[Unassigned]]),
    ("UPPERCASE", &[&[UppercaseLetter, TitlecaseLetter]]),
];

fn main() {
    let mut runs: Vec<(GeneralCategory, [u32; 2])> = Vec::new();
    for value in 0..=u32::from(char::MAX) {
        let category = char::from_u32(value).map_or(Surrogate, |it| it.general_category());
        match runs.last_mut() {
            Some((last, [_, length])) if *last == category => *length += 1,
            _ => runs.push((category, [value, 1])),
        }
    }
    let mut source = String::new();
    for (name, groups) in SETS {
        let categories = groups.concat();
        let mut ranges: Vec<[u32; 2]> = Vec::new();
        for (_, run) in runs.iter().filter(|(category, _)| categories.contains(category)) {
            match ranges.last_mut() {
                Some([start, length]) if *start + *length == run[0] => *length += run[1],
                _ => ranges.push(*run),
            }
        }
        ranges.push([0, 0]);
        let (symbol, count) = (name.to_lowercase(), ranges.len());
        source += &format!("#[unsafe(export_name = \"unicode_{symbol}\")]\n");
        source += &format!("static {name}: [[u32; 2]; {count}] = {ranges:?};\n");
    }
    fs::write(Path::new(&env::var_os("OUT_DIR").unwrap()).join("sets.rs"), source).unwrap();
    println!("cargo::rerun-if-changed=build.rs");
}
