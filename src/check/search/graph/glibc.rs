//! The blocks that glibc's `malloc` has handed out, read from its own headers.
//!
//! A chunk begins two words before its block. The second is its size, whose lowest bit says whether
//! the chunk before it is in use. A thread may have been stopped in the middle of changing them, so
//! nothing here is taken on trust.

use crate::check::process::cpu::WORD;
use crate::check::process::ranges::Ranges;
use crate::check::process::space::{Kind, Mapping, Space};
use crate::sys::glibc_malloc::{IS_MAPPED, PREVIOUS_IS_IN_USE};
use crate::sys::sanitizer::peek;
use std::ops::Range;

const HEADER: usize = 2 * WORD;
const SMALLEST: usize = 4 * WORD;
const FLAGS: usize = 7;
/// The heaps of arenas other than the first are aligned to this, and no larger.
const HEAP_ALIGNMENT: usize = 64 << 20;

#[derive(Clone, Copy)]
pub struct Glibc {
    /// The second word of a chunk that waits in a thread's cache, which looks in use otherwise.
    cache_mark: Option<usize>,
}

impl Glibc {
    /// Absent if `malloc` is another's. Must be called before a thread's cache can be full.
    pub fn detect() -> Option<Self> {
        let mut marks = [0; 3];
        for (size, mark) in [200, 488, 1000].into_iter().zip(&mut marks) {
            // SAFETY: the header is read only if it is on the block's page, and the freed block only
            // if it is glibc's, whose cache keeps it mapped.
            unsafe {
                let block = std::hint::black_box(libc::calloc(1, size));
                let has_header = block.addr() % 4096 >= HEADER;
                let chunk = if has_header { peek(block.addr() - WORD) & !FLAGS } else { 0 };
                libc::free(block);
                let is_glibcs = (size + WORD..=size + WORD + HEADER).contains(&chunk);
                *mark = if is_glibcs { peek(block.addr() + WORD) | 1 << 63 } else { 0 };
            }
        }
        let found: Vec<_> = marks.into_iter().filter(|&mark| mark != 0).collect();
        let [first, second, ..] = found[..] else { return None };
        // Nothing marks a chunk in a fast bin as free, so the bins are done without.
        // SAFETY: it only changes a setting.
        unsafe { libc::mallopt(libc::M_MXFAST, 0) };
        Some(Self { cache_mark: (first == second && first != 1 << 63).then_some(first) })
    }

    fn is_cached(self, second_word: usize) -> bool {
        self.cache_mark == Some(second_word | 1 << 63)
    }

    /// Shows `blocks` those in use in `mapping`, lowest first, and returns the parts of it that
    /// they and the free chunks account for.
    pub fn walk(self, space: &Space, mapping: &Mapping, blocks: &mut Blocks) -> Vec<Range<usize>> {
        let range = &mapping.range;
        if mapping.kind == Kind::Heap {
            return Vec::from_iter(Some(
                range.start..self.walk_chunks(space, range.clone(), blocks),
            ));
        }
        let (mut charted, mut end) = (Vec::new(), range.start);
        let used = if mapping.kind == Kind::Anonymous {
            space.used(range.clone())
        } else {
            return charted;
        };
        for page in used.iter().flat_map(|part| part.step_by(space.page)) {
            if page < end {
                continue;
            }
            // SAFETY: it is in use.
            let [first, second, size] = [0, 1, 2].map(|index| unsafe { peek(page + index * WORD) });
            let is_length = |size: usize| {
                size > 0 && size.is_multiple_of(space.page) && size <= range.end - page
            };
            if first == 0 && second & FLAGS == IS_MAPPED && is_length(second & !FLAGS) {
                end = page + (second & !FLAGS);
                blocks(page + HEADER..end);
                charted.push(page..end);
            } else if page.is_multiple_of(HEAP_ALIGNMENT)
                && is_length(size)
                && first % HEAP_ALIGNMENT < 4096
            {
                // Its header is its arena, its predecessor and its size. The arena may follow.
                let starts = (page + SMALLEST..page + 4096).step_by(HEADER);
                let leads_on = |&start: &usize| self.begins_chain(space, start..page + size);
                if let Some(start) = starts.into_iter().find(leads_on) {
                    end = self.walk_chunks(space, start..page + size, blocks);
                    charted.push(page..end);
                }
            }
        }
        charted
    }

    /// Whether the chunks from the start of `range` make sense for a good way, or to its end.
    fn begins_chain(self, space: &Space, range: Range<usize>) -> bool {
        const ENOUGH: usize = 16;
        let mut chunk = range.start;
        for step in 0..ENOUGH {
            let Some(word) = space.word(chunk + WORD) else { return false };
            if !is_size(word, range.end - chunk) || step == 0 && word & PREVIOUS_IS_IN_USE == 0 {
                return false;
            }
            chunk += word & !FLAGS;
            if range.end - chunk <= SMALLEST {
                break;
            }
        }
        true
    }

    /// Returns how far it got.
    fn walk_chunks(self, space: &Space, heap: Range<usize>, blocks: &mut Blocks) -> usize {
        let mut chunk = heap.start;
        let mut readable = 0..0;
        // The program may have protected pages of its blocks, but not those that hold headers.
        let mut word = |address: usize| {
            if !readable.contains(&address) {
                readable = space.mapping_at(address)?.range.clone();
            }
            // SAFETY: it is aligned, and in a mapping that `malloc` writes to.
            Some(unsafe { peek(address) })
        };
        while let Some(size) = word(chunk + WORD).filter(|&size| is_size(size, heap.end - chunk)) {
            let next = chunk + (size & !FLAGS);
            // The last is the rest of the heap, or a fence.
            if heap.end - next < HEADER {
                return heap.end;
            }
            let is_in_use = word(next + WORD).is_some_and(|size| size & PREVIOUS_IS_IN_USE != 0);
            if is_in_use && !word(chunk + HEADER + WORD).is_some_and(|word| self.is_cached(word)) {
                blocks(chunk + HEADER..next + WORD);
            }
            chunk = next;
        }
        chunk
    }

    /// The size of the block that begins at `address`, judged from the headers around it alone.
    pub fn size_at(self, space: &Space, address: usize) -> Option<usize> {
        let end = space.mapping_at(address).filter(|_| address.is_multiple_of(HEADER))?.range.end;
        let word = space.word(address - WORD)?;
        let (chunk, size) = (address - HEADER, word & !FLAGS);
        if word & FLAGS == IS_MAPPED {
            let is_whole = (chunk | size).is_multiple_of(space.page) && size <= end - chunk;
            return size.checked_sub(HEADER).filter(|_| is_whole);
        }
        let is_in_use = is_size(word, end - chunk)
            && chunk + size < end
            && self.begins_chain(space, chunk + size..end)
            && !self.is_cached(space.word(address + WORD)?);
        is_in_use.then(|| size - WORD)
    }
}

pub type Blocks<'a> = dyn FnMut(Range<usize>) + 'a;

/// Whether the word can be the size of a chunk in a heap, with `room` bytes left for it.
fn is_size(word: usize, room: usize) -> bool {
    let size = word & !FLAGS;
    word & IS_MAPPED == 0 && size.is_multiple_of(HEADER) && (SMALLEST..=room).contains(&size)
}

/// Where in `data`, which is glibc's own, the first arena remembers its last split of a free chunk.
/// That is never cleared, so it comes to point into whichever block takes the place. It follows the
/// pointer to the chunk that is the rest of the heap.
pub fn last_remainder(space: &Space, data: Range<usize>) -> Ranges {
    let is_rest_of_heap = |chunk: usize| {
        let room = space.mapping_at(chunk)?.range.end - chunk;
        let word = space.word(chunk + WORD)?;
        Some(is_size(word, room) && word & !FLAGS == room)
    };
    let mut places = Vec::new();
    space.for_each_word(data, |address, value| {
        if is_rest_of_heap(value) == Some(true) {
            places.push(address + WORD..address + 2 * WORD);
        }
    });
    places.into_iter().collect()
}

/// Whether a pointer this far into a block of this size is to the next chunk's header, as the
/// pointers are that `malloc` leaves behind in memory that it reuses.
pub fn is_next_header(offset: usize, size: usize) -> bool {
    offset + HEADER == (size + WORD).next_multiple_of(HEADER).max(SMALLEST)
}
