//! The memory of objects that have left the quarantine, kept for new ones of the same size.
//!
//! It is long cold, and so are its neighbours, which `free` and `malloc` would stop to read. Until it
//! is used again it keeps the isa of the dead, so the search for leaks passes over it.

use super::disguised::Disguised;
use crate::check::record_table;
use crate::object::Object;
use crate::sys::arch::prefetch;
use crate::sys::glibc_malloc::{self, GRAIN};
use crate::sys::recycling;
use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

const LARGEST_CHUNK: usize = 256;
const LOOK_AHEAD: usize = 3;

/// Relaxed: it is set at start-up, before the first object.
static IS_ON: AtomicBool = AtomicBool::new(false);

pub fn prepare() {
    IS_ON.store(recycling::is_allowed(), Relaxed);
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
}

pub struct Spares {
    /// Oldest first.
    by_size: [VecDeque<Disguised>; LARGEST_CHUNK / GRAIN + 1],
    bytes: usize,
}

impl Spares {
    pub const fn new() -> Self {
        Self { by_size: [const { VecDeque::new() }; _], bytes: 0 }
    }

    /// False if there is no room for it within `limit`.
    #[inline(always)]
    pub fn keep(&mut self, object: Disguised, size: Size, limit: usize) -> bool {
        let has_room = self.bytes + size.bytes() <= limit;
        if has_room {
            self.by_size[size.bytes() / GRAIN].push_back(object);
            self.bytes += size.bytes();
        }
        has_room
    }

    #[inline(always)]
    pub fn take(&mut self, size: Size) -> Option<Disguised> {
        let list = &mut self.by_size[size.bytes() / GRAIN];
        let object = list.pop_front()?;
        self.bytes -= size.bytes();
        if let Some(&next) = list.get(LOOK_AHEAD) {
            prefetch(next.address());
            prefetch(next.address() + size.bytes() - GRAIN);
            record_table::prefetch_entry(next.address());
        }
        Some(object)
    }
}
