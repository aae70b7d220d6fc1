//! Where a block from `malloc` was allocated. It fits in the block's word of the table.

use super::records;
use super::stack::{Moment, Stack};
use crate::check::process::blocks::{Block, NOTE_BITS, Note};
use crate::check::process::thread::HIGHEST_NUMBER;
use crate::check::process::{self, images};

/// From the bottom: the stack, the thread, the process's generation, and a flag.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Origin(u64);

const THREAD: u32 = Stack::BITS;
const GENERATION: u32 = THREAD + HIGHEST_NUMBER.count_ones();
const LEFT_BEHIND: u64 = 1 << (NOTE_BITS - 1);
const GENERATIONS: u64 = LEFT_BEHIND >> GENERATION;

impl Origin {
    /// Of a block from before the process used Objective-C, or one that is not the program's.
    pub const UNKNOWN: Self = Self(0);

    #[inline(always)]
    pub fn new(Moment { stack, thread }: Moment) -> Self {
        let generation = u64::from(process::generation()) % GENERATIONS;
        Self(u64::from(stack.id()) | u64::from(thread) << THREAD | generation << GENERATION)
    }

    /// Absent for an object's block, whose record says more.
    #[inline(always)]
    pub fn of_plain(block: Block) -> Option<Self> {
        match block.note() {
            Note::Bits(bits) => Some(Self(bits)),
            Note::Record(_) => None,
        }
    }

    pub fn of(block: Block) -> Self {
        let of_object =
            || records::of_block(block, |record| Self::new(record.allocation().moment()));
        Self::of_plain(block).or_else(of_object).unwrap_or(Self::UNKNOWN)
    }

    #[inline(always)]
    pub fn note(self) -> Note {
        Note::Bits(self.0)
    }

    #[inline(always)]
    pub fn moment(self) -> Moment {
        let stack = Stack::from_id(self.0 as u32 & ((1 << THREAD) - 1));
        Moment { stack, thread: (self.0 >> THREAD) as u16 & HIGHEST_NUMBER }
    }

    /// Whether a process that this one was forked from allocated it.
    pub fn is_inherited(self) -> bool {
        (self.0 >> GENERATION) % GENERATIONS != u64::from(process::generation()) % GENERATIONS
    }

    /// Whether it may be held where the search does not look: in the runtime's tables, or in the
    /// memory that the dynamic linker takes before there is a `malloc`.
    pub fn is_held_unseen(self) -> bool {
        let stack = self.moment().stack;
        stack == Stack::default() || images::is_in_dynamic_linker(stack.return_address())
    }

    /// Whether `left_behind` has an entry for the block.
    #[inline(always)]
    pub fn is_left_behind(self) -> bool {
        self.0 & LEFT_BEHIND != 0
    }

    pub(super) fn mark_left_behind(self, block: Block) -> bool {
        self.is_left_behind() || block.try_set_bits(self.0 | LEFT_BEHIND)
    }
}
