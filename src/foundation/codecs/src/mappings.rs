//! Case and normal forms.

use std::ffi::c_void;
use std::{iter, slice};

use caseless::Caseless;
use unicode_normalization::char::canonical_combining_class;
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};
use unicode_titlecase::TitleCase;

#[derive(Clone, Copy)]
#[repr(C)]
#[expect(dead_code, reason = "C makes these")]
enum Mapping {
    Nothing,
    Uppercase,
    Lowercase,
    Titlecase,
    Folded,
    Nfd,
    NfdFolded,
    Nfc,
    Nfkd,
    Nfkc,
}

/// Lower case comes first for the sake of letters that are newer than the table of foldings.
fn fold(text: impl Iterator<Item = char>) -> impl Iterator<Item = char> {
    text.flat_map(char::to_lowercase).default_case_fold()
}

fn map(mapping: Mapping, text: impl Iterator<Item = char>, put: impl FnMut(char)) {
    match mapping {
        Mapping::Nothing => text.for_each(put),
        Mapping::Uppercase => text.flat_map(char::to_uppercase).for_each(put),
        // Only a whole string knows of the final sigma.
        Mapping::Lowercase => text.collect::<String>().to_lowercase().chars().for_each(put),
        Mapping::Titlecase => text.flat_map(TitleCase::to_titlecase).for_each(put),
        Mapping::Folded => fold(text).for_each(put),
        Mapping::Nfd => text.nfd().for_each(put),
        Mapping::NfdFolded => fold(text.nfd()).nfd().for_each(put),
        Mapping::Nfc => text.nfc().for_each(put),
        Mapping::Nfkd => text.nfkd().for_each(put),
        Mapping::Nfkc => text.nfkc().for_each(put),
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn unicode_map(
    mapping: Mapping,
    units: *const u16,
    length: usize,
    buffer: *mut c_void,
    append: extern "C" fn(*mut c_void, u32),
) {
    // SAFETY: the caller's promise.
    let units = unsafe { slice::from_raw_parts(units, length) };
    let mut decoded = char::decode_utf16(units.iter().copied()).peekable();
    loop {
        let valid = iter::from_fn(|| decoded.next_if(Result::is_ok)?.ok());
        map(mapping, valid, |character| append(buffer, character.into()));
        let Some(Err(error)) = decoded.next() else { return };
        append(buffer, error.unpaired_surrogate().into());
    }
}

#[unsafe(no_mangle)]
extern "C" fn unicode_starts_piece(mapping: Mapping, code_point: u32) -> bool {
    let Some(character) = char::from_u32(code_point) else { return true };
    let first = match mapping {
        Mapping::Nfd | Mapping::NfdFolded | Mapping::Nfc => character.nfd().next(),
        Mapping::Nfkd | Mapping::Nfkc => character.nfkd().next(),
        _ => return true,
    };
    let composes = matches!(mapping, Mapping::Nfc | Mapping::Nfkc);
    first.is_some_and(|first| {
        canonical_combining_class(first) == 0
            && (!composes || is_nfc_quick(iter::once(first)) == IsNormalized::Yes)
    })
}
