//! UTF-8 and base64.

use std::slice;

use base64::Engine;
use base64::engine::general_purpose::{GeneralPurpose, PAD, STANDARD};

const INVALID: isize = -1;

/// Fills memory that may be uninitialised.
struct Writer<T> {
    start: *mut T,
    count: usize,
}

impl<T: Copy> Writer<T> {
    /// # Safety
    /// The memory must have room for the items.
    #[inline(always)]
    unsafe fn write(&mut self, items: &[T]) {
        for &item in items {
            // SAFETY: the caller's promise.
            unsafe { self.start.add(self.count).write(item) };
            self.count += 1;
        }
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn utf8_decode(
    bytes: *const u8,
    size: usize,
    units: *mut u16,
    replaces: bool,
) -> isize {
    // SAFETY: the caller's promise.
    let bytes = unsafe { slice::from_raw_parts(bytes, size) };
    let mut out = Writer { start: units, count: 0 };
    // SAFETY: there is room for a unit for each byte, and no character takes more units than bytes.
    let mut write = |character: char| unsafe {
        match u16::try_from(character) {
            Ok(unit) => out.write(&[unit]),
            Err(_) => out.write(character.encode_utf16(&mut [0; 2])),
        }
    };
    match simdutf8::basic::from_utf8(bytes) {
        Ok(text) => text.chars().for_each(write),
        Err(_) if replaces => {
            for chunk in bytes.utf8_chunks() {
                let replacements = chunk.invalid().iter().map(|_| char::REPLACEMENT_CHARACTER);
                chunk.valid().chars().chain(replacements).for_each(&mut write);
            }
        }
        Err(_) => return INVALID,
    }
    out.count as isize
}

#[unsafe(no_mangle)]
unsafe extern "C" fn utf8_encode(
    units: *const u16,
    length: usize,
    bytes: *mut u8,
    replaces: bool,
) -> isize {
    // SAFETY: the caller's promise.
    let units = unsafe { slice::from_raw_parts(units, length) };
    let mut out = Writer { start: bytes, count: 0 };
    for decoded in char::decode_utf16(units.iter().copied()) {
        let character = match decoded {
            Ok(character) => character,
            Err(_) if replaces => char::REPLACEMENT_CHARACTER,
            Err(_) => return INVALID,
        };
        let mut encoded = [0; 4];
        // SAFETY: there is room for three bytes for each unit, and only a pair takes four.
        unsafe {
            // With a length that is known in each arm, the copy is a plain store.
            match character.encode_utf8(&mut encoded).len() {
                1 => out.write(&encoded[..1]),
                2 => out.write(&encoded[..2]),
                3 => out.write(&encoded[..3]),
                _ => out.write(&encoded),
            }
        }
    }
    out.count as isize
}

/// # Safety
/// The memory must be writable, and not in use.
unsafe fn zeroed<'a>(start: *mut u8, size: usize) -> &'a mut [u8] {
    // SAFETY: the caller's promise, and the bytes are initialised first.
    unsafe {
        start.write_bytes(0, size);
        slice::from_raw_parts_mut(start, size)
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn base64_encode(bytes: *const u8, size: usize, letters: *mut u8) -> usize {
    // SAFETY: the caller's promise.
    let (bytes, letters) =
        unsafe { (slice::from_raw_parts(bytes, size), zeroed(letters, size.div_ceil(3) * 4)) };
    STANDARD.encode_slice(bytes, letters).expect("the room is exact")
}

#[unsafe(no_mangle)]
unsafe extern "C" fn base64_decode(letters: *const u8, length: usize, bytes: *mut u8) -> isize {
    // Foundation ignores the spare bits of the last letter.
    static LENIENT: GeneralPurpose =
        GeneralPurpose::new(&base64::alphabet::STANDARD, PAD.with_decode_allow_trailing_bits(true));
    // SAFETY: the caller's promise.
    let (letters, bytes) =
        unsafe { (slice::from_raw_parts(letters, length), zeroed(bytes, length.div_ceil(4) * 3)) };
    LENIENT.decode_slice(letters, bytes).map_or(INVALID, |size| size as isize)
}
