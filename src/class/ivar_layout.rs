//! Apple's summary of which words of an instance hold strong, or weak, references.
//!
//! Each byte skips as many words as its high half says, and marks as many as its low half says. A
//! zero ends it. Counting starts at the word boundary at or after the class's first own ivar.

use super::ivars::{self, Ownership};
use super::table::{CLASSES, Classes, Origin};
use crate::object::Class;
use crate::sys::report::report;
use std::ffi::{CStr, CString};
use std::ops::Range;
use std::ptr::NonNull;

const WORD: usize = size_of::<usize>();
const MOST_IN_HALF: usize = 15;

#[derive(Clone, Copy)]
pub enum Kind {
    Strong,
    Weak,
}

/// The layout that was set, or else the one that follows from the ivars. Absent if it is empty.
pub fn get(class: Class, kind: Kind) -> Option<NonNull<u8>> {
    let wanted = [Ownership::Strong, Ownership::Weak][kind as usize];
    let start = ivars::own(class).next().map_or(0, |first| first.offset().div_ceil(WORD));
    let marked = ivars::own(class).filter(|ivar| ivar.ownership() == wanted);
    let layout = encode(marked.map(|ivar| {
        let first = (ivar.offset() / WORD).saturating_sub(start);
        first..first + ivar.size() / WORD
    }));
    let mut classes = CLASSES.lock();
    if classes.state(class).ivar_layouts[kind as usize].is_none() {
        classes.store_layout(class, kind, CString::new(layout).unwrap_or_default());
    }
    classes.state(class).ivar_layouts[kind as usize]
}

/// Keeps a copy, for a class under construction. The runtime itself goes by each ivar's ownership.
pub fn set(class: Class, kind: Kind, layout: &CStr) {
    let mut classes = CLASSES.lock();
    if classes.state(class).origin == Origin::UnderConstruction {
        classes.store_layout(class, kind, layout.to_owned());
    } else {
        report!("cannot set the ivar layout of {class}, which is registered already");
    }
}

impl Classes {
    fn store_layout(&mut self, class: Class, kind: Kind, layout: CString) {
        let address =
            NonNull::new(layout.as_ptr().cast_mut().cast()).filter(|_| !layout.is_empty());
        self.state(class).ivar_layouts[kind as usize] = address;
        if address.is_some() {
            self.keep(class, layout);
        }
    }
}

/// `marked` holds ascending ranges of words.
fn encode(marked: impl Iterator<Item = Range<usize>>) -> Vec<u8> {
    let (mut bytes, mut position) = (Vec::<u8>::new(), 0);
    for word in marked.flatten() {
        let mut gap = word.saturating_sub(position);
        position = word + 1;
        match bytes.last_mut() {
            Some(last) if gap == 0 && usize::from(*last & 0xf) < MOST_IN_HALF => *last += 1,
            _ => {
                while gap > MOST_IN_HALF {
                    bytes.push(0xf0);
                    gap -= MOST_IN_HALF;
                }
                bytes.push((gap as u8) << 4 | 1);
            }
        }
    }
    bytes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_gaps_and_runs_take_several_bytes() {
        assert_eq!(encode([0..1, 1..2, 3..4].into_iter()), [0x02, 0x11]);
        assert_eq!(encode([0..0, 20..37].into_iter()), [0xf0, 0x5f, 0x02]);
    }
}
