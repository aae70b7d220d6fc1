//! Memory for new objects: that of objects which have left the quarantine, or else a batch from
//! `malloc`. Until it is used it has the isa of the dead, so the search for leaks passes over it.
//!
//! Objects that came from `malloc` one by one would lie between the program's buffers, and stay there
//! long after their deaths. glibc could then merge none of its free chunks, and would miss the CPU's
//! cache at each of them. Spares are used in the order of their addresses, so that objects which are
//! made together lie together.

use super::disguised::Disguised;
use crate::check::record::{dead, record_table};
use crate::object::isa::Isa;
use crate::object::{Class, Object};
use crate::sys::arch::prefetch;
use crate::sys::glibc_malloc::{self, GRAIN};
use std::collections::VecDeque;
use std::ptr::NonNull;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

const LARGEST_CHUNK: usize = 256;
const SIZES: usize = LARGEST_CHUNK / GRAIN + 1;
const BATCH_BYTES: usize = 16 << 10;
/// Other threads wait while this many are sorted.
const MOST_SORTED: usize = 1 << 15;
const LOOK_AHEAD: usize = 3;

/// Relaxed: it is set at start-up, before the first object.
static IS_ON: AtomicBool = AtomicBool::new(false);

pub fn prepare() {
    IS_ON.store(glibc_malloc::is_unwatched(), Relaxed);
}

/// The size of a chunk that may be kept.
#[derive(Clone, Copy)]
pub struct Size(u16);

impl Size {
    #[inline(always)]
    fn new(chunk_size: impl FnOnce() -> usize) -> Option<Self> {
        let bytes = IS_ON.load(Relaxed).then(chunk_size)?;
        (bytes <= LARGEST_CHUNK).then_some(Self(bytes as u16))
    }

    #[inline(always)]
    pub fn for_request(size: usize) -> Option<Self> {
        Self::new(|| glibc_malloc::chunk_size_for(size))
    }

    /// It asks glibc, since a record may be that of an earlier object at the address.
    ///
    /// # Safety
    /// The object's memory must be from `malloc`.
    #[inline(always)]
    pub unsafe fn of(object: Object) -> Option<Self> {
        // SAFETY: the caller's promise, and `prepare` has found `malloc` to be glibc's.
        Self::new(|| unsafe { glibc_malloc::chunk_size_at(object.memory()) })
    }

    fn bytes(self) -> usize {
        self.0.into()
    }

    fn allocate_dead(self) -> Option<Disguised> {
        // SAFETY: `malloc` has no preconditions, and the smallest chunk has room for an isa.
        let object = unsafe {
            let memory = libc::malloc(glibc_malloc::room_in(self.bytes()));
            Object::from_memory(NonNull::new(memory.cast())?)
        };
        object.isa().store(Isa::raw(Class::from_static(&dead::OBJECT)));
        Some(object.into())
    }
}

/// The spares of one size.
struct Stock {
    /// The next to be used is last, and has the lowest address.
    sorted: Vec<Disguised>,
    /// Oldest first.
    waiting: VecDeque<Disguised>,
}

impl Stock {
    /// Sorts the oldest that wait, or else up to `fresh_bytes` of new chunks. Returns how many bytes
    /// are new.
    #[inline(never)]
    fn refill(&mut self, size: Size, fresh_bytes: usize) -> usize {
        self.sorted.extend(self.waiting.drain(..self.waiting.len().min(MOST_SORTED)));
        let wanted = if self.sorted.is_empty() { fresh_bytes / size.bytes() } else { 0 };
        let before = self.sorted.len();
        self.sorted.extend((0..wanted).map_while(|_| size.allocate_dead()));
        self.sorted.sort_unstable();
        (self.sorted.len() - before) * size.bytes()
    }
}

/// The bytes of one batch. Room is kept for one of each size, since the dead may all be of sizes that
/// are no longer asked for.
#[inline(always)]
fn batch_within(limit: usize) -> usize {
    BATCH_BYTES.min(limit / (2 * SIZES))
}

pub struct Spares {
    by_size: [Stock; SIZES],
    bytes: usize,
}

impl Spares {
    pub const fn new() -> Self {
        let by_size = [const { Stock { sorted: Vec::new(), waiting: VecDeque::new() } }; _];
        Self { by_size, bytes: 0 }
    }

    /// False if there is no room for it within `limit`.
    #[inline(always)]
    pub fn keep(&mut self, object: Disguised, size: Size, limit: usize) -> bool {
        let has_room = self.bytes + size.bytes() + SIZES * batch_within(limit) <= limit;
        if has_room {
            self.by_size[size.bytes() / GRAIN].waiting.push_back(object);
            self.bytes += size.bytes();
        }
        has_room
    }

    /// Absent if there is none, and `limit` is too low for a batch.
    #[inline(always)]
    pub fn take(&mut self, size: Size, limit: usize) -> Option<Disguised> {
        let stock = &mut self.by_size[size.bytes() / GRAIN];
        if stock.sorted.is_empty() {
            self.bytes += stock.refill(size, batch_within(limit));
        }
        let object = stock.sorted.pop()?;
        self.bytes -= size.bytes();
        if let Some(&next) = stock.sorted.iter().nth_back(LOOK_AHEAD) {
            prefetch(next.address());
            prefetch(next.address() + size.bytes() - GRAIN);
            record_table::prefetch_entry(next.address());
        }
        Some(object)
    }
}
