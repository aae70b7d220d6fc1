//! The memory that the program has mapped for itself. What the allocator and the checks map is left
//! out, as is what cannot hold a pointer of this process: a device, or a file that is only read.

use super::pages;
use super::space;
use super::table::Table;
use super::thread::Inside;
use crate::sys::kernel;
use rangemap::RangeSet;
use std::ffi::c_int;
use std::ops::Range;

/// A larger mapping is a reservation, and is not looked into.
const LARGEST: usize = 64 << 30;

pub struct Mappings {
    /// Neighbours are joined, since a program may grow one table by several calls.
    mapped: RangeSet<usize>,
    /// What a copy of the process would not get.
    kept_from_children: RangeSet<usize>,
}

pub static MAPPINGS: Table<Mappings> =
    Table::new(Mappings { mapped: RangeSet::new(), kept_from_children: RangeSet::new() });

/// Does nothing unless the call is the program's, in a process whose fork handlers have run.
pub fn change<T>(action: impl FnOnce(&mut Mappings) -> T) -> Option<T> {
    if Inside::is_active() || !super::owns_its_memory() {
        return None;
    }
    // A handler may call `fork` where it has interrupted `mmap`, and would then wait for this lock.
    Some(kernel::without_signals(|| MAPPINGS.with(action)))
}

pub fn all() -> Vec<Range<usize>> {
    MAPPINGS.with(|table| table.mapped.iter().cloned().collect())
}

/// Whether a mapping with these arguments can hold pointers.
pub fn is_for_data(access: c_int, kind: c_int, file: c_int) -> bool {
    const ZERO_DEVICE: libc::dev_t = libc::makedev(1, 5);
    let is_memory =
        |it: libc::stat| it.st_mode & libc::S_IFMT == libc::S_IFREG || it.st_rdev == ZERO_DEVICE;
    kind & libc::MAP_ANONYMOUS != 0
        || access & libc::PROT_WRITE != 0 && kernel::status_of(file).is_some_and(is_memory)
}

impl Mappings {
    pub fn add(&mut self, range: Range<usize>) {
        self.add_exactly(pages::around(range));
    }

    /// For memory that shares its first and last page with the allocator's.
    pub fn add_exactly(&mut self, range: Range<usize>) {
        if (1..=LARGEST).contains(&range.len()) {
            self.mapped.insert(range);
        }
    }

    /// Returns whether any of it was known.
    pub fn remove(&mut self, range: Range<usize>) -> bool {
        if range.is_empty() {
            return false;
        }
        let range = pages::around(range);
        let was_known = self.mapped.overlaps(&range);
        self.mapped.remove(range.clone());
        self.kept_from_children.remove(range);
        was_known
    }
}

pub fn note_advice(range: Range<usize>, advice: c_int) {
    let is_kept = match advice {
        libc::MADV_DONTFORK | libc::MADV_WIPEONFORK => true,
        libc::MADV_DOFORK | libc::MADV_KEEPONFORK => false,
        _ => return,
    };
    if !range.is_empty() {
        change(|table| match is_kept {
            true => table.kept_from_children.insert(pages::around(range)),
            false => table.kept_from_children.remove(pages::around(range)),
        });
    }
}

/// The pages that the program keeps from its children, saved where a copy of the process does get them.
pub struct Saved(Vec<(Range<usize>, usize)>);

impl Saved {
    pub fn now() -> Self {
        let ranges: Vec<_> = MAPPINGS.with(|it| it.kept_from_children.iter().cloned().collect());
        let save = |range: Range<usize>| {
            let saved = pages::map(range.len(), pages::READ_WRITE)?;
            space::for_each_readable_word(range.clone(), |address, value| {
                let to =
                    std::ptr::with_exposed_provenance_mut::<usize>(saved + address - range.start);
                // SAFETY: the new mapping is as large as the range.
                unsafe { to.write(value) };
            });
            Some((range, saved))
        };
        Self(ranges.into_iter().filter_map(save).collect())
    }

    /// # Safety
    /// Only for a copy of the process, which then has no use for `self`.
    pub unsafe fn put_back(&self) {
        let flags = (libc::MREMAP_MAYMOVE | libc::MREMAP_FIXED) as usize;
        for (range, saved) in &self.0 {
            let arguments = [*saved, range.len(), range.len(), flags, range.start];
            // SAFETY: it replaces pages with what they held in the original.
            let _ = unsafe { kernel::call(libc::SYS_mremap, &arguments) };
        }
    }
}

impl Drop for Saved {
    fn drop(&mut self) {
        for (range, saved) in &self.0 {
            // SAFETY: the mapping is this value's own.
            unsafe { pages::unmap(*saved..saved + range.len()) };
        }
    }
}
