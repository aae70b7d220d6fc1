//! A thread's autorelease stack: its chain of pages, and how that grows and shrinks.

use super::debugging::Debugging;
use super::page::{CAPACITY, Entry, Page};
use super::workers::Role;
use crate::object::Object;
use crate::sys::tls::{ThreadState, thread_state};
use std::cell::Cell;

pub struct PoolStack {
    /// The hot page, unless an option or an observer needs to see every operation.
    pub(super) fast: Cell<Option<Page>>,
    /// The page with the newest entries. Any after it are empty.
    pub(super) hot: Cell<Option<Page>>,
    /// An object that a callee has returned, and its caller may yet claim. It counts as the
    /// newest entry.
    pub parked: Cell<Option<Object>>,
    /// Where the call that parked an object, or else added the newest entry, returned to.
    pub return_address: Cell<usize>,
    /// Boundaries on the stack, the placeholder's included. Kept only while `fast` is not.
    pub(super) open_pools: Cell<usize>,
    /// The outermost pool is open, and has neither page nor boundary yet.
    pub(super) has_placeholder: Cell<bool>,
    pub(super) has_ever_had_placeholder: Cell<bool>,
    pub(super) role: Role,
    /// The thread's exit will drain the stack, and no observer is watching.
    pub parks_quickly: Cell<bool>,
}

// SAFETY: zero is valid for each field, and `Cell` is not `Sync`.
unsafe impl ThreadState for PoolStack {}

thread_state!(pub fn stack() -> PoolStack = "arcrt_pools");

/// A place on the stack. Unlike a page, it stays meaningful while user code runs.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Position {
    pub depth: usize,
    pub index: usize,
}

impl Position {
    pub const BOTTOM: Self = Self { depth: 0, index: 0 };
}

impl PoolStack {
    /// The page to use with no further checks, if there is one.
    #[inline(always)]
    pub fn ready_page(&self) -> Option<Page> {
        self.fast.get().filter(|page| self.parked.get().is_none() && page.looks_intact())
    }

    pub(super) fn set_hot(&self, page: Option<Page>) {
        self.hot.set(page);
        self.fast.set(page.filter(|_| !Debugging::current().is_any()));
    }

    /// Adds an entry, on a later page if need be, and returns the address of its slot. Before a first
    /// page, the caller must see to it that the thread's exit drains the stack.
    pub(super) fn add(&self, entry: Entry) -> usize {
        loop {
            let hot = self.hot.get().inspect(|page| page.verify());
            match hot.and_then(|page| page.add(entry)) {
                Some(slot) => return slot,
                None => self.advance(),
            }
        }
    }

    /// Makes the next page hot.
    pub(super) fn advance(&self) {
        let hot = self.hot.get();
        let page = hot.and_then(Page::child).unwrap_or_else(|| Page::new(hot));
        self.set_hot(Some(page));
        if self.has_placeholder.replace(false) {
            page.add(None);
        }
    }

    /// After a drain: keeps one spare page if the hot one is at least half full, and frees the rest.
    pub(super) fn trim(&self) {
        let Some(hot) = self.hot.get() else { return };
        let last_kept = if hot.used() < CAPACITY / 2 { Some(hot) } else { hot.child() };
        if let Some(surplus) = last_kept.and_then(Page::child) {
            // SAFETY: the thread's state refers only to the hot page.
            unsafe { surplus.free_with_children() }
        }
    }

    /// Frees the hot page too, if it is empty.
    pub(super) fn free_empty_hot_page(&self) {
        if let Some(hot) = self.hot.get().filter(|hot| hot.used() == 0) {
            self.set_hot(hot.parent());
            // SAFETY: it is no longer the hot page.
            unsafe { hot.free_with_children() }
        }
    }
}
