//! One page of a thread's autorelease stack, laid out as debuggers expect Apple's.
#![allow(non_upper_case_globals)]

use super::spare::{self, SIZE};
use crate::object::Object;
use crate::sys::report::fatal;
use crate::sys::thread;
use std::cell::Cell;
use std::mem::offset_of;
use std::ptr::NonNull;

const HEADER_SIZE: usize = size_of::<Header>();
pub const CAPACITY: usize = (SIZE - HEADER_SIZE) / 8;
const _: () = assert!(HEADER_SIZE == 56 && CAPACITY == 505);

const MAGIC: [u8; 16] = *b"\xa1\xa1\xa1\xa1AUTORELEASE!";
const MAGIC_WORD: u32 = u32::from_ne_bytes(*MAGIC.first_chunk().unwrap());
/// Fills a slot that is no longer in use, so that a stale token is not taken for a boundary.
const SCRIBBLE: usize = 0xa3a3_a3a3_a3a3_a3a3;

/// A slot holds an object, or nothing at the boundary where a pool begins.
pub type Entry = Option<Object>;

#[repr(C)]
struct Header {
    magic: Cell<[u8; 16]>,
    next: Cell<*mut Entry>,
    thread: usize,
    parent: Option<Page>,
    child: Cell<Option<Page>>,
    depth: u32,
    high_water: Cell<u32>,
}

macro_rules! offsets_for_debuggers {
    ($($name:ident = $offset:expr;)*) => { $(#[unsafe(no_mangle)] static $name: u32 = $offset as u32;)* };
}

offsets_for_debuggers! {
    objc_debug_autoreleasepoolpage_magic_offset = offset_of!(Header, magic);
    objc_debug_autoreleasepoolpage_next_offset = offset_of!(Header, next);
    objc_debug_autoreleasepoolpage_thread_offset = offset_of!(Header, thread);
    objc_debug_autoreleasepoolpage_parent_offset = offset_of!(Header, parent);
    objc_debug_autoreleasepoolpage_child_offset = offset_of!(Header, child);
    objc_debug_autoreleasepoolpage_depth_offset = offset_of!(Header, depth);
    objc_debug_autoreleasepoolpage_hiwat_offset = offset_of!(Header, high_water);
    objc_debug_autoreleasepoolpage_begin_offset = HEADER_SIZE;
}

/// A slot is all pointer: repeats are not folded into its top bits.
#[unsafe(no_mangle)]
static objc_debug_autoreleasepoolpage_ptr_mask: usize = usize::MAX;

/// A page in the calling thread's chain. It is not kept across user code, which may free it.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct Page(NonNull<Header>);

impl Page {
    /// Adds an empty page after `parent`, which has no child.
    pub fn new(parent: Option<Self>) -> Self {
        parent.inspect(|parent| parent.verify());
        // SAFETY: the memory is a page of our own, and the header fits.
        let page = unsafe {
            let header = spare::take().cast::<Header>();
            header.write(Header {
                magic: Cell::new(MAGIC),
                next: Cell::new(header.add(1).cast().as_ptr()),
                thread: thread::handle(),
                parent,
                child: Cell::new(None),
                depth: parent.map_or(0, |parent| parent.header().depth + 1),
                high_water: Cell::new(parent.map_or(0, Self::high_water)),
            });
            Self(header)
        };
        parent.inspect(|parent| parent.header().child.set(Some(page)));
        page
    }

    /// Frees this page and all that follow it.
    ///
    /// # Safety
    /// Nothing but their own links may still refer to them.
    pub unsafe fn free_with_children(self) {
        self.parent().inspect(|parent| parent.header().child.set(None));
        let mut next = Some(self);
        while let Some(page) = next {
            page.verify();
            next = page.child();
            // SAFETY: it came from `new`, and is unlinked. Volatile, or the store would be dropped.
            unsafe {
                page.header().magic.as_ptr().write_volatile([0; 16]);
                spare::give_back(page.0.cast());
            }
        }
    }

    #[inline(always)]
    fn header(&self) -> &Header {
        // SAFETY: the type promises a page that is allocated.
        unsafe { self.0.as_ref() }
    }

    /// The cheap half of `verify`.
    #[inline(always)]
    pub fn looks_intact(self) -> bool {
        // SAFETY: the magic begins with an aligned word of this size.
        unsafe { self.header().magic.as_ptr().cast::<u32>().read() == MAGIC_WORD }
    }

    #[inline(never)]
    pub fn verify(self) {
        let (magic, owner) = (self.header().magic.get(), self.header().thread);
        if magic != MAGIC || owner != thread::handle() {
            fatal!(
                "something wrote over the header of the autorelease pool page at {:#x}. The corrupt \
                 page begins with {:#034x} where {:#034x} belongs, and names thread {owner:#x} where \
                 {:#x} belongs. valgrind or AddressSanitizer can find the writer",
                self.address(),
                u128::from_be_bytes(magic),
                u128::from_be_bytes(MAGIC),
                thread::handle()
            );
        }
    }

    #[inline(always)]
    pub fn address(self) -> usize {
        self.0.addr().get()
    }

    #[inline(always)]
    pub fn parent(self) -> Option<Self> {
        self.header().parent
    }

    #[inline(always)]
    pub fn child(self) -> Option<Self> {
        self.header().child.get()
    }

    /// This page, then each older one.
    pub fn with_parents(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |page| page.parent())
    }

    #[inline(always)]
    pub fn depth(self) -> usize {
        self.header().depth as usize
    }

    pub fn high_water(self) -> u32 {
        self.header().high_water.get()
    }

    pub fn set_high_water(self, mark: u32) {
        self.header().high_water.set(mark);
    }

    #[inline(always)]
    pub fn slot_address(self, index: usize) -> usize {
        self.address() + HEADER_SIZE + index * 8
    }

    /// Which slot of this page `address` is, if any.
    #[inline(always)]
    pub fn index_of(self, address: usize) -> Option<usize> {
        // The rotation makes a misaligned address a huge index.
        Some(address.wrapping_sub(self.slot_address(0)).rotate_right(3)).filter(|&at| at < CAPACITY)
    }

    /// The address of the first free slot.
    #[inline(always)]
    pub fn next_address(self) -> usize {
        self.header().next.get().addr()
    }

    /// How many slots are in use.
    #[inline(always)]
    pub fn used(self) -> usize {
        (self.next_address() - self.slot_address(0)) / 8
    }

    /// The slots in use, oldest first.
    #[inline(always)]
    pub fn entries(&self) -> &[Entry] {
        // SAFETY: the slots from the header's end up to `next` have been written.
        unsafe { std::slice::from_raw_parts(self.0.add(1).cast().as_ptr(), self.used()) }
    }

    /// The address of the slot that `entry` went into. None if the page is full.
    #[inline(always)]
    pub fn add(self, entry: Entry) -> Option<usize> {
        let slot = self.header().next.get();
        // A page ends at a multiple of its size.
        (!slot.addr().is_multiple_of(SIZE)).then(|| {
            // SAFETY: `next` is a slot of this page, so one further is at most its end.
            unsafe {
                slot.write(entry);
                self.header().next.set(slot.add(1));
            }
            slot.expose_provenance()
        })
    }

    /// The newest slot in use: its address and what it holds.
    #[inline(always)]
    pub fn top(self) -> Option<(usize, Entry)> {
        let next = self.header().next.get();
        // SAFETY: a page that is not empty has a written slot below `next`.
        (next.addr() != self.slot_address(0))
            .then(|| (next.addr() - 8, unsafe { next.sub(1).read() }))
    }

    /// Removes the newest entry.
    #[inline(always)]
    pub fn take(self) -> Option<Entry> {
        let (_, entry) = self.top()?;
        // SAFETY: `top` found that slot.
        unsafe {
            let slot = self.header().next.get().sub(1);
            slot.cast::<usize>().write(SCRIBBLE);
            self.header().next.set(slot);
        }
        Some(entry)
    }
}
