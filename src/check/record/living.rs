//! Whether a record's object is still there. A program may pass an object to `free`, which leaves the
//! record behind, and often the isa too.

use super::dead;
use super::history::Record;
use super::introspect::KnownClasses;
use crate::object::{Class, Object};
use crate::sys::glibc_malloc::{self, Chunk};
use crate::sys::sanitizer::peek;
use crate::sys::{kernel, pages};
use std::ops::Range;

/// Reads memory that `free` may have given back to the kernel, which it asks once for each page.
#[derive(Default)]
pub struct Probe {
    readable_page: Option<usize>,
}

impl Probe {
    /// For a range of a page at most.
    pub fn can_read(&mut self, range: Range<usize>) -> bool {
        [range.start, range.end.wrapping_sub(1)].into_iter().all(|address| {
            let page = Some(address & !(pages::size() - 1));
            let is_readable = page == self.readable_page || kernel::can_read(address);
            self.readable_page = page.filter(|_| is_readable);
            is_readable
        })
    }

    /// Absent too if the address is not aligned.
    fn word(&mut self, address: usize) -> Option<usize> {
        const WORD: usize = size_of::<usize>();
        let is_readable =
            address.is_multiple_of(WORD) && self.can_read(address..address.wrapping_add(WORD));
        // SAFETY: the kernel has read its page.
        is_readable.then(|| unsafe { peek(address) })
    }
}

pub struct Living {
    classes: KnownClasses,
    probe: Probe,
    /// A thread that is inside `malloc` can make a living object seem merged. So beside other threads
    /// that is asked only once the program has been seen to free an object.
    may_look_back: bool,
}

/// Runs `pass` over the records, and again if it came to know too late that some are stale.
/// `is_alone` says that the program has one thread.
pub fn survey<T>(is_alone: bool, pass: impl Fn(&mut Living) -> T) -> T {
    let (classes, probe) = (KnownClasses::now(), Probe::default());
    let mut living = Living { classes, probe, may_look_back: is_alone };
    let first = pass(&mut living);
    if living.may_look_back == is_alone { first } else { pass(&mut living) }
}

impl Living {
    /// The class that the object has now. Absent if it has been freed, or has outlived its class.
    pub fn class_of(&mut self, object: Object, record: &Record) -> Option<Class> {
        let address = object.address();
        if !self.probe.can_read(address..address + 1) || self.is_free(address, record.size()) {
            self.may_look_back = true;
            return None;
        }
        let isa = object.isa().load();
        let class = isa.class_address();
        (self.classes.contains(class) && !dead::first_words().contains(&class))
            .then(|| isa.class().visible())
    }

    fn is_free(&mut self, address: usize, size: usize) -> bool {
        let is_size_known = size < u32::MAX as usize;
        if !is_size_known || !glibc_malloc::is_unwatched() {
            return false;
        }
        let (chunk, mut word) = (Chunk(address), |address| self.probe.word(address));
        chunk.is_in_use_for(size, &mut word) != Some(true)
            || self.may_look_back && chunk.is_merged_backwards(&mut word)
    }
}
