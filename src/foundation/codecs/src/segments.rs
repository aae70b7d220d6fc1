//! Grapheme clusters, words and sentences.
//!
//! The segmenters read UTF-8. An unpaired surrogate turns into U+FFFD on the way, which is also one
//! unit long, so lengths in units carry over.

use std::slice;

use unicode_segmentation::{GraphemeCursor, UnicodeSegmentation};

#[repr(C)]
#[expect(dead_code, reason = "C makes these")]
enum Segment {
    Cluster,
    Word,
    Sentence,
}

/// `NSRange`.
#[repr(C)]
struct Range {
    location: usize,
    length: usize,
}

fn units_in(text: &str) -> usize {
    text.chars().map(char::len_utf16).sum()
}

#[unsafe(no_mangle)]
unsafe extern "C" fn unicode_segments(
    kind: Segment,
    units: *const u16,
    length: usize,
    ranges: *mut Range,
) -> usize {
    // SAFETY: the caller's promise.
    let text = String::from_utf16_lossy(unsafe { slice::from_raw_parts(units, length) });
    let (mut count, mut bytes_done, mut units_done) = (0, 0, 0);
    let put = |(start, segment): (usize, &str)| {
        let location = units_done + units_in(&text[bytes_done..start]);
        let length = units_in(segment);
        (bytes_done, units_done) = (start + segment.len(), location + length);
        // SAFETY: there is room for a range for each unit, and no segment is empty.
        unsafe { ranges.add(count).write(Range { location, length }) };
        count += 1;
    };
    match kind {
        Segment::Cluster => text.grapheme_indices(true).for_each(put),
        Segment::Word => text.unicode_word_indices().for_each(put),
        Segment::Sentence => text.split_sentence_bound_indices().for_each(put),
    }
    count
}

/// Moves an index that lies within a surrogate pair to its start.
fn start_of_character(units: &[u16], index: usize) -> usize {
    let pair = units.get(index.wrapping_sub(1)..=index).unwrap_or_default();
    let first = char::decode_utf16(pair.iter().copied()).flatten().next();
    let is_within = first.is_some_and(|it| it.len_utf16() == 2);
    index - usize::from(is_within)
}

/// `None` if the answer depends on more than `reach` units to either side.
fn cluster_within(units: &[u16], index: usize, reach: usize) -> Option<Range> {
    let start = start_of_character(units, index.saturating_sub(reach));
    let end = start_of_character(units, units.len().min(index + reach));
    let mut window = String::from_utf16_lossy(&units[start..index]);
    let at = window.len();
    window += &String::from_utf16_lossy(&units[index..end]);

    // The cursor need only know whether there is more text on each side, so one byte stands for it.
    let before = usize::from(start > 0);
    let total = before + window.len() + usize::from(end < units.len());
    let cursor = |offset| GraphemeCursor::new(offset, total, true);
    let next = cursor(before + at).next_boundary(&window, before).ok()??;
    let previous = cursor(next).prev_boundary(&window, before).ok()??;
    let (previous, next) = (previous - before, next - before);
    Some(Range {
        location: index - units_in(&window[previous.min(at)..at]),
        length: units_in(&window[previous..next]),
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn unicode_cluster(units: *const u16, length: usize, index: usize) -> Range {
    // SAFETY: the caller's promise.
    let units = unsafe { slice::from_raw_parts(units, length) };
    let index = start_of_character(units, index);
    let mut reaches = (2..usize::BITS).map(|power| 1 << power);
    reaches.find_map(|reach| cluster_within(units, index, reach)).expect("the text is all in reach")
}
