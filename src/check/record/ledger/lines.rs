//! Entering events in a ledger. A line goes only for one of three reasons:
//!
//! - the variable that a strong store filled has been emptied by one;
//! - one call both took the reference and gave it up;
//! - a function has given up as many references as it took.

use crate::check::record::event::{Action, Event, Slot};
use crate::check::record::stack::Stack;
use smallvec::SmallVec;

/// Past this many lines, the variables that one site fills are no longer told apart.
const CROWDED: usize = 12;
/// A tail call follows its function's other events closely, so only the newest lines are searched.
const RECENT: usize = 8;

#[derive(Clone, Copy)]
pub struct Line {
    /// The latest, with the stack of its asker.
    pub event: Event,
    /// Negative for releases.
    pub count: i32,
    /// Whose doing it is. For a tail call that is not the function on top of the stack.
    pub(super) routine: u32,
}

impl Line {
    pub fn stack(&self) -> Stack {
        self.event.stack()
    }

    /// A reference that went into an ivar or a global is no longer the function's to give up.
    pub(super) fn is_owed_by(&self, routine: u32) -> bool {
        self.routine == routine && !(self.count > 0 && self.event.is_lasting_store())
    }
}

/// The line that changed last is at the end.
#[derive(Clone, Default)]
pub struct Ledger(pub(super) SmallVec<[Line; 16]>);

impl Ledger {
    pub fn resume(lines: &[Line]) -> Self {
        Self(SmallVec::from_slice(lines))
    }

    pub fn lines(&self) -> &[Line] {
        &self.0
    }

    pub fn balance(&self) -> i64 {
        self.0.iter().map(|line| i64::from(line.count)).sum()
    }

    #[inline(always)]
    pub fn enter(&mut self, event: Event) {
        let event = event.with_stack(event.stack().asker());
        match event.action() {
            Action::Allocate | Action::Retain => self.take(event),
            Action::Release | Action::Autorelease => self.give_up(event),
            // It is a tail call, so its stack is the caller's.
            Action::Return => {
                self.give_up(event);
                self.take(event);
            }
            Action::Drain | Action::Dispose => {}
        }
    }

    #[inline(always)]
    fn take(&mut self, mut event: Event) {
        if event.slot().is_some() && self.0.len() >= CROWDED {
            event = event.with_slot(event.is_lasting_store().then_some(Slot::SEVERAL));
        }
        self.add(Line { event, count: 1, routine: event.stack().routine() });
    }

    #[inline(always)]
    fn give_up(&mut self, event: Event) {
        let (stack, own) = (event.stack(), event.stack().routine());
        let (index, routine) = match self.filled(event) {
            Some(index) => (Some(index), self.0[index].routine),
            None => match self.taken_within(stack, own) {
                Some(index) if self.0[index].stack() == stack => (Some(index), own),
                Some(index) => (None, self.0[index].routine),
                None => (None, own),
            },
        };
        let owed = self.0.iter().filter(|line| line.is_owed_by(routine));
        let owed = owed.map(|line| i64::from(line.count)).sum::<i64>()
            - i64::from(index.is_none_or(|index| self.0[index].is_owed_by(routine)));
        match index {
            Some(index) if self.0[index].count > 1 => self.0[index].count -= 1,
            Some(index) => _ = self.remove(index),
            None if owed == 0 => {}
            None => {
                let event = event.with_slot(event.is_lasting_store().then_some(Slot::SEVERAL));
                self.add(Line { event, count: -1, routine });
            }
        }
        // Only after a release: a retain that follows a guilty release must not make up for it.
        while owed == 0
            && let Some(index) = self.0.iter().rposition(|line| line.is_owed_by(routine))
        {
            self.remove(index);
        }
    }

    /// The line for the variable that `release` empties.
    #[inline(always)]
    fn filled(&self, release: Event) -> Option<usize> {
        let find =
            |slot| self.0.iter().rposition(|it| it.count > 0 && it.event.slot() == Some(slot));
        find(release.slot()?).or_else(|| find(Slot::SEVERAL).filter(|_| release.is_lasting_store()))
    }

    /// A line that the innermost call of `stack` has made. A release with that stack is then the
    /// callee's tail call, or the second half of a call such as `objc_retainAutorelease`.
    #[inline(always)]
    fn taken_within(&self, stack: Stack, routine: u32) -> Option<usize> {
        let is_within = |line: &Line| match line.event.action() {
            _ if line.count < 0 || line.event.is_lasting_store() => false,
            _ if line.stack() <= stack => line.stack() == stack,
            Action::Allocate => line.stack().is_within(stack),
            _ => line.stack().caller() == Some(stack),
        };
        for (index, line) in self.0.iter().enumerate().rev().take(RECENT) {
            if is_within(line) {
                return Some(index);
            }
            // The function did this itself, before the call.
            if line.routine == routine {
                break;
            }
        }
        None
    }

    /// It is nearly always at the end, where a call of `memmove` would not pay.
    #[inline(always)]
    fn remove(&mut self, index: usize) -> Line {
        let (line, last) = (self.0[index], self.0.len() - 1);
        if index < last {
            self.0.copy_within(index + 1.., index);
        }
        self.0.truncate(last);
        line
    }

    #[inline(always)]
    fn add(&mut self, mut new: Line) {
        let is_alike = |line: &Line| {
            line.routine == new.routine
                && (line.count > 0) == (new.count > 0)
                && (line.event.action(), line.event.slot())
                    == (new.event.action(), new.event.slot())
                && (line.stack() == new.stack() || line.stack().site() == new.stack().site())
        };
        if let Some(index) = self.0.iter().rposition(is_alike) {
            new.count += self.remove(index).count;
        }
        if new.count.unsigned_abs() >= 1 << 30 {
            self.offset(&mut new);
        }
        self.0.push(new);
    }

    /// Keeps a sum from overflowing, by taking as much from it as from the largest opposite one.
    #[cold]
    fn offset(&mut self, line: &mut Line) {
        let sign = line.count.signum();
        let opposite = self.0.iter_mut().filter(|other| other.count.signum() != sign);
        match opposite.max_by_key(|other| other.count.abs()).filter(|other| other.count.abs() > 1) {
            Some(other) => {
                let half = other.count / 2;
                (other.count, line.count) = (other.count - half, line.count + half);
            }
            None => line.count -= sign,
        }
    }
}
