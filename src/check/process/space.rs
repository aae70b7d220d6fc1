//! The process's mappings, and reading them without a crash.

use super::cpu::WORD;
use super::ranges::Ranges;
use crate::sys::kernel;
use crate::sys::pages;
use crate::sys::sanitizer::peek;
use std::fs::File;
use std::ops::Range;
use std::os::unix::fs::FileExt;

/// A larger mapping is a reservation, such as a sanitizer's shadow, and is not looked into.
const LARGEST_MAPPING: usize = 64 << 30;
/// Asking the kernel which pages are in use pays from this size on.
const LARGE: usize = 64 << 10;

pub const MAPS: &str = "/proc/thread-self/maps";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// What `brk` gives, where glibc's first arena is.
    Heap,
    MainStack,
    Anonymous,
    Shared,
    File,
}

/// One that can be written, or once could, and so may hold pointers.
#[derive(Clone)]
pub struct Mapping {
    pub range: Range<usize>,
    pub kind: Kind,
    /// It begins where one ends that cannot be touched, as a thread's stack does.
    pub has_guard: bool,
}

pub struct Space {
    pub writable: Vec<Mapping>,
    pub code: Ranges,
    readable: Ranges,
    /// If present, only these addresses are read: see [`Space::written_since_fork`].
    pub scope: Option<Ranges>,
    /// A page that is not in memory may then still hold something.
    has_swapped: bool,
    pub page: usize,
}

/// A number in the kernel's account of this process.
pub fn status(field: &str) -> Option<usize> {
    let text = std::fs::read_to_string("/proc/thread-self/status").ok()?;
    text.lines().find_map(|line| line.strip_prefix(field)?.split_whitespace().next()?.parse().ok())
}

impl Space {
    /// Each line of `maps` is `start-end permissions offset device inode name`.
    pub fn new(maps: &[u8]) -> Self {
        let (mut writable, mut code, mut readable) =
            (Vec::<Mapping>::new(), Vec::new(), Vec::new());
        let mut end_of_guard = 0;
        for line in String::from_utf8_lossy(maps).lines() {
            let mut fields = line.split_whitespace();
            let bounds = fields.next().and_then(|bounds| bounds.split_once('-'));
            let number = |text| usize::from_str_radix(text, 16).ok();
            let range = bounds.and_then(|(start, end)| Some(number(start)?..number(end)?));
            let (Some(range), Some(access)) = (range, fields.next()) else { continue };
            let name = fields.nth(3).unwrap_or_default();
            let is_device = name.starts_with("anon_inode:")
                || name.starts_with("/dev/")
                    && !name.starts_with("/dev/zero")
                    && !name.starts_with("/dev/shm/");
            if !access.starts_with('r') || is_device || name.starts_with("[v") {
                end_of_guard = range.end;
                continue;
            }
            readable.push(range.clone());
            code.extend(access.contains('x').then(|| range.clone()));
            let kind = match name {
                "[heap]" => Kind::Heap,
                "[stack]" => Kind::MainStack,
                _ if access.ends_with('s') => Kind::Shared,
                _ if name.starts_with('/') => Kind::File,
                _ => Kind::Anonymous,
            };
            // A program may seal a table once it has filled it.
            let is_sealed = !access.contains('x')
                && (matches!(kind, Kind::Heap | Kind::Anonymous) || name.starts_with("/dev/zero"));
            let is_data = access.contains('w') || is_sealed;
            match writable.last_mut() {
                _ if !is_data || range.len() > LARGEST_MAPPING && kind != Kind::Heap => {}
                // After a fork the kernel keeps apart what would have been one mapping.
                Some(last)
                    if last.range.end == range.start && last.kind == kind && kind == Kind::Heap =>
                {
                    last.range.end = range.end
                }
                _ => writable.push(Mapping { has_guard: end_of_guard == range.start, range, kind }),
            }
        }
        Self {
            writable,
            code: code.into_iter().collect(),
            readable: readable.into_iter().collect(),
            scope: None,
            has_swapped: status("VmSwap:") != Some(0),
            page: pages::size(),
        }
    }

    pub fn mapping_at(&self, address: usize) -> Option<&Mapping> {
        let next =
            self.writable.get(self.writable.partition_point(|it| it.range.end <= address))?;
        next.range.contains(&address).then_some(next)
    }

    /// For an address that may be anything.
    pub fn word(&self, address: usize) -> Option<usize> {
        let is_readable = self.readable.covers(address..address.checked_add(WORD)?)
            && kernel::can_read(address)
            && (address % self.page <= self.page - WORD || kernel::can_read(address + WORD - 1));
        // SAFETY: the kernel has just read it.
        is_readable.then(|| unsafe { peek(address) })
    }

    /// The parts of `range` that can be read and may have been written. A mapping may have pages
    /// that cannot, such as guards and those past the end of a file.
    pub fn used(&self, range: Range<usize>) -> Ranges {
        let mut pages = Vec::new();
        for part in self.in_scope(range) {
            let first = part.start / self.page * self.page;
            let mut is_resident = vec![1u8; (part.end - first).div_ceil(self.page)];
            let is_shared = self.mapping_at(first).is_some_and(|it| it.kind == Kind::Shared);
            if part.len() >= LARGE && (is_shared || !self.has_swapped) {
                let start = std::ptr::without_provenance_mut(first);
                // SAFETY: it writes a byte for each page, and leaves the rest alone if it fails.
                unsafe { libc::mincore(start, part.end - first, is_resident.as_mut_ptr()) };
            }
            let starts = (first..part.end).step_by(self.page).zip(is_resident);
            let starts = starts.filter(|&(page, state)| state & 1 != 0 && kernel::can_read(page));
            pages.extend(
                starts.map(|(page, _)| page.max(part.start)..part.end.min(page + self.page)),
            );
        }
        pages.into_iter().collect()
    }

    fn in_scope(&self, range: Range<usize>) -> Vec<Range<usize>> {
        let parts = self.readable.within(range);
        match &self.scope {
            Some(scope) => parts.flat_map(|part| scope.within(part)).collect(),
            None => parts.collect(),
        }
    }

    pub fn is_in_scope(&self, range: Range<usize>) -> bool {
        self.scope.as_ref().is_none_or(|scope| scope.within(range).next().is_some())
    }

    /// Shows `visit` the address and the value of each aligned word of `range` that is in use.
    pub fn for_each_word(&self, range: Range<usize>, mut visit: impl FnMut(usize, usize)) {
        for part in self.used(range).iter() {
            // SAFETY: the kernel has read each of its pages.
            unsafe { for_each_word_of(part, &mut visit) };
        }
    }

    /// The same, and faster, for a block that the allocator has handed out.
    pub fn for_each_word_of_block(&self, block: Range<usize>, mut visit: impl FnMut(usize, usize)) {
        // A program can protect only whole pages of a block.
        if block.len() >= self.page || !self.readable.covers(block.clone()) {
            return self.for_each_word(block, visit);
        }
        // SAFETY: it is mapped, and shares its pages with the allocator's own data.
        unsafe { for_each_word_of(block, &mut visit) }
    }

    /// The pages that this process, a forked child, does not share with its parent. No other can
    /// point to an object that the child has made. Absent if the kernel does not say.
    pub fn written_since_fork(&self) -> Option<Ranges> {
        const EXCLUSIVE: u64 = 1 << 56;
        const SWAPPED: u64 = 1 << 62;
        const BATCH: usize = 4096;
        let pagemap = File::open("/proc/thread-self/pagemap").ok()?;
        let (mut entries, mut written) = (vec![[0; 8]; BATCH], Vec::new());
        for Mapping { range, kind, .. } in &self.writable {
            if *kind == Kind::Shared {
                written.push(range.clone());
                continue;
            }
            for first in range.clone().step_by(BATCH * self.page) {
                let entries = &mut entries[..BATCH.min((range.end - first) / self.page)];
                pagemap
                    .read_exact_at(entries.as_flattened_mut(), (first / self.page * 8) as u64)
                    .ok()?;
                let pages = (first..).step_by(self.page).zip(entries);
                let pages =
                    pages.filter(|(_, it)| u64::from_ne_bytes(**it) & (EXCLUSIVE | SWAPPED) != 0);
                written.extend(pages.map(|(page, _)| page..page + self.page));
            }
        }
        // This very list has been written, so a kernel that shows nothing is not telling.
        (!written.is_empty()).then(|| written.into_iter().collect())
    }
}

/// # Safety
/// All of `range` must be readable.
unsafe fn for_each_word_of(range: Range<usize>, visit: &mut impl FnMut(usize, usize)) {
    for address in (range.start.next_multiple_of(WORD)..range.end / WORD * WORD).step_by(WORD) {
        // SAFETY: the caller's promise.
        visit(address, unsafe { peek(address) });
    }
}
