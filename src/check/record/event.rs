//! One change in who owns an object, in one word.

use super::stack::{Moment, Stack};
use crate::check::process::thread::{self, HIGHEST_NUMBER};
use std::num::NonZeroU32;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Action {
    Allocate,
    Retain,
    Release,
    Autorelease,
    /// ARC code handed its reference to its caller. An autorelease follows if that does not take it.
    Return,
    /// A release by a pool.
    Drain,
    /// Freed without a last release.
    Dispose,
}

impl Action {
    pub fn name(self) -> &'static str {
        match self {
            Self::Allocate => "alloc",
            Self::Retain => "retain",
            Self::Release => "release",
            Self::Autorelease => "autorelease",
            Self::Return => "return",
            Self::Drain => "drain",
            Self::Dispose => "dispose",
        }
    }
}

/// Stands for the variable of a strong store that the runtime carried out. Two variables are taken
/// for one only if they are a multiple of 32 MiB apart.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Slot(NonZeroU32);

impl Slot {
    const BITS: u32 = 24;
    const ONE: u32 = 1 << (Self::BITS - 1);
    const LOCAL: u32 = Self::ONE >> 1;
    /// Any of several variables outside the stack.
    pub const SEVERAL: Self = Self(NonZeroU32::MIN);

    /// A variable outside the stack.
    #[inline(always)]
    pub fn at(address: usize) -> Self {
        Self(
            const { NonZeroU32::new(Self::ONE).unwrap() }
                | (address >> 3) as u32 & (Self::LOCAL - 1),
        )
    }

    /// A variable that this thread is storing to, wherever it is.
    #[inline(always)]
    pub fn in_use(address: usize) -> Self {
        let is_local = thread::current().stack().contains(&address);
        Self(Self::at(address).0 | if is_local { Self::LOCAL } else { 0 })
    }

    pub fn is_local(self) -> bool {
        self.0.get() & Self::LOCAL != 0
    }
}

/// From the top: the slot, the stack, the thread and the action.
#[derive(Clone, Copy, Default)]
pub struct Event(u64);

const THREAD: u32 = 3;
const STACK: u32 = THREAD + HIGHEST_NUMBER.count_ones();
const SLOT: u32 = STACK + Stack::BITS;
const STACK_MASK: u64 = (1 << SLOT) - (1 << STACK);
const _: () = assert!(SLOT + Slot::BITS == u64::BITS);

impl Event {
    #[inline(always)]
    pub fn new(action: Action, Moment { stack, thread }: Moment) -> Self {
        Self(u64::from(thread) << THREAD | action as u64).with_stack(stack)
    }

    #[inline(always)]
    pub fn with_stack(self, stack: Stack) -> Self {
        Self(self.0 & !STACK_MASK | u64::from(stack.id()) << STACK)
    }

    #[inline(always)]
    pub fn with_slot(self, slot: Option<Slot>) -> Self {
        Self(self.0 & ((1 << SLOT) - 1) | u64::from(slot.map_or(0, |slot| slot.0.get())) << SLOT)
    }

    #[inline(always)]
    pub fn action(self) -> Action {
        use Action::*;
        [Allocate, Retain, Release, Autorelease, Return, Drain, Dispose, Dispose]
            [self.0 as usize & 7]
    }

    #[inline(always)]
    pub fn thread(self) -> u16 {
        (self.0 >> THREAD) as u16 & HIGHEST_NUMBER
    }

    #[inline(always)]
    pub fn stack(self) -> Stack {
        Stack::from_id(((self.0 & STACK_MASK) >> STACK) as u32)
    }

    #[inline(always)]
    pub fn slot(self) -> Option<Slot> {
        NonZeroU32::new((self.0 >> SLOT) as u32).map(Slot)
    }

    /// Whether it filled or emptied a variable that outlasts the function, such as an ivar.
    #[inline(always)]
    pub fn is_lasting_store(self) -> bool {
        self.slot().is_some_and(|slot| !slot.is_local())
    }

    #[inline(always)]
    pub fn lowers_count(self) -> bool {
        matches!(self.action(), Action::Release | Action::Drain)
    }

    pub fn moment(self) -> Moment {
        Moment { stack: self.stack(), thread: self.thread() }
    }
}
