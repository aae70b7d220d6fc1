//! What is known of one object that the runtime allocated.
//!
//! Its latest events wait in a ring, and are entered in its ledger only when the ring is full. Most
//! objects die before that, and never pay for a ledger.

use super::base::Stage;
use super::event::{Action, Event, Slot};
use super::ledger::{Ledger, Line};
use crate::object::Class;

const HISTORY: usize = 12;

#[derive(Clone, Default)]
// The fields used most lie next to the first events, and the table of blocks needs the alignment.
#[repr(C, align(16))]
pub struct Record {
    /// As it was when the ring was last full.
    lines: Box<[Line]>,
    serial_and_state: u64,
    allocation: Event,
    size: u32,
    /// How many slots of pools hold it, in all threads.
    pub pooled: u32,
    /// It may since have been disposed of, or be no class at all after a plain `free`.
    pub class_at_death: Option<Class>,
    ring: [Event; HISTORY],
}

const _: () = assert!(size_of::<Record>() == 144);

/// How many of the ring's events are not in `lines`.
const WAITING: u64 = 0xf;
const HAS_WRAPPED: u64 = 0x10;
const HAS_HEADER: u64 = 0x20;
const STAGE: u32 = 6;
const SERIAL: u32 = 8;

impl Record {
    /// Makes it a new object's, without touching the ring.
    #[inline(always)]
    pub fn begin(&mut self, serial: u64, size: u32, has_header: bool, allocation: Event) {
        debug_assert!(allocation.action() == Action::Allocate);
        self.lines = Box::default();
        self.serial_and_state = serial << SERIAL | if has_header { HAS_HEADER } else { 0 };
        (self.allocation, self.size, self.pooled) = (allocation, size, 0);
    }

    /// Whether something else begins the object's block.
    #[inline(always)]
    pub fn has_header(&self) -> bool {
        self.serial_and_state & HAS_HEADER != 0
    }

    #[inline(always)]
    pub fn stage(&self) -> Stage {
        match self.serial_and_state >> STAGE & 3 {
            0 => Stage::Living,
            1 => Stage::InDealloc,
            _ => Stage::AfterDealloc,
        }
    }

    #[inline(always)]
    pub fn set_stage(&mut self, stage: Stage) {
        self.serial_and_state = self.serial_and_state & !(3 << STAGE) | (stage as u64) << STAGE;
    }

    pub fn resize(&mut self, size: usize) {
        self.size = size.try_into().unwrap_or(u32::MAX);
    }

    /// The last release. Another thread's retain that came too late may follow it.
    pub fn death(&self) -> Option<Event> {
        self.history().rfind(|event| event.lowers_count() || event.action() == Action::Dispose)
    }

    /// No other object of this process has had it, and older ones have lower ones.
    pub fn serial(&self) -> u64 {
        self.serial_and_state >> SERIAL
    }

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
        debug_assert!(self.waiting() <= HISTORY && event.action() != Action::Allocate);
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
}
