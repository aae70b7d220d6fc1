//! What is known of one object that the runtime allocated.
//!
//! Its latest events wait in a ring, and are entered in its ledger only when the ring is full. Most
//! objects die before that, and never pay for a ledger.

use super::event::{Action, Event, Slot};
use super::ledger::{Ledger, Line};

const HISTORY: usize = 12;

#[derive(Clone, Default)]
#[repr(C)] // So that the fields used most lie next to the first events.
pub struct Record {
    /// As it was when the ring was last full.
    lines: Box<[Line]>,
    serial_and_state: u64,
    allocation: Event,
    size: u32,
    /// How many slots of pools hold it, in all threads.
    pub pooled: u32,
    ring: [Event; HISTORY],
}

const _: () = assert!(size_of::<Record>() == 136);

/// How many of the ring's events are not in `lines`.
const WAITING: u64 = 0xf;
const HAS_WRAPPED: u64 = 0x10;
const SERIAL: u32 = 8;

impl Record {
    /// Makes it a new object's, without touching the ring.
    #[inline(always)]
    pub fn begin(&mut self, serial: u64, size: usize, allocation: Event) {
        self.lines = Box::default();
        (self.serial_and_state, self.allocation) = (serial << SERIAL, allocation);
        (self.size, self.pooled) = (size.try_into().unwrap_or(u32::MAX), 0);
    }

    /// Moves it out, writing less than `mem::take` would.
    #[inline(always)]
    pub fn take(&mut self) -> Self {
        Self { lines: std::mem::take(&mut self.lines), ..*self }
    }

    /// No other object of this process has had it, and older ones have lower ones.
    pub fn serial(&self) -> u64 {
        self.serial_and_state >> SERIAL
    }

    /// It stops at 4 GiB.
    #[inline(always)]
    pub fn size(&self) -> usize {
        self.size as usize
    }

    pub fn allocation(&self) -> Event {
        self.allocation
    }

    #[inline(always)]
    fn waiting(&self) -> usize {
        (self.serial_and_state & WAITING) as usize
    }

    fn has_wrapped(&self) -> bool {
        self.serial_and_state & HAS_WRAPPED != 0
    }

    #[inline(always)]
    pub fn add(&mut self, event: Event) {
        if self.waiting() >= HISTORY {
            self.wrap();
        }
        self.ring[self.waiting()] = event;
        self.serial_and_state += 1;
    }

    #[inline(never)]
    fn wrap(&mut self) {
        let ledger = self.ledger();
        if ledger.lines().len() == self.lines.len() {
            self.lines.copy_from_slice(ledger.lines());
        } else {
            self.lines = ledger.lines().into();
        }
        self.serial_and_state = self.serial_and_state & !WAITING | HAS_WRAPPED;
    }

    /// Notes that the reference which `thread` has just taken went into a variable.
    #[inline(always)]
    pub fn stored_in(&mut self, slot: Slot, thread: u16) {
        let (waiting, has_wrapped) = (self.waiting(), self.has_wrapped());
        let first = (!has_wrapped).then_some(&mut self.allocation);
        let mut events = first.into_iter().chain(&mut self.ring[..waiting]);
        if let Some(latest) = events.rfind(|event| event.thread() == thread)
            && matches!(latest.action(), Action::Allocate | Action::Retain)
            && latest.slot().is_none()
        {
            *latest = latest.with_slot(Some(slot));
        }
    }

    /// Up to date.
    pub fn ledger(&self) -> Ledger {
        let mut ledger = Ledger::resume(&self.lines);
        if !self.has_wrapped() {
            ledger.enter(self.allocation);
        }
        self.ring[..self.waiting()].iter().for_each(|&event| ledger.enter(event));
        ledger
    }

    /// The latest events after the allocation, oldest first.
    #[inline(always)]
    pub fn history(&self) -> impl DoubleEndedIterator<Item = Event> {
        let (newer, older) = self.ring.split_at(self.waiting());
        let older = if self.has_wrapped() { older } else { &[] };
        older.iter().chain(newer).copied()
    }

    /// The history, with the retain count after each event.
    pub fn counted_history(&self) -> Vec<(Event, i64)> {
        let mut count = self.ledger().balance() + i64::from(self.pooled);
        let undo = |event: Event| {
            let after = if event.action() == Action::Dispose { 0 } else { count };
            count += match event.action() {
                Action::Retain => -1,
                Action::Release | Action::Drain => 1,
                _ => 0,
            };
            (event, after)
        };
        let mut history: Vec<_> = self.history().rev().map(undo).collect();
        history.reverse();
        history
    }

    /// With what it has on the heap.
    #[inline(always)]
    pub fn footprint(&self) -> usize {
        size_of::<Self>() + size_of_val(&*self.lines)
    }
}
