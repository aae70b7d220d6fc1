//! Guessing how a thread's stack has changed since its last, as a CPU guesses a branch.
//!
//! Programs repeat themselves, and a guess is quick to confirm. The stack pointer fixes where the first
//! return address is, and each return address where the next one is. A frame with a frame pointer may vary
//! in size, so that pointer is confirmed too, where a callee has saved it.

use super::trail::{self, Frame, GROUP, Trail};
use super::tree::Stack;

/// A change of more frames than this is not remembered.
const MOST_FRAMES: usize = 16;
/// How many changes are remembered for one stack.
const WAYS: usize = 4;
/// The table starts small, since most threads do little.
const FEWEST_ROWS: usize = 16;
const MOST_ROWS: usize = 4096;
const GROUPS_FOR_A_ROW: usize = 4;

/// Its slots count from the stack pointer, so that it serves at any depth of a recursion.
#[derive(Clone, Copy, Default)]
struct Change {
    /// The innermost frame that stays. The slot is zero in a change that is not used yet.
    base_slot: u32,
    base_stack: Stack,
    /// How many frames end, and how many begin.
    ended: u16,
    begun: u8,
    /// Where the new ones are in `groups`, outermost first. The innermost fills what is left over.
    start: u16,
    /// The same for `links`.
    first_link: u16,
    links: u8,
}

/// A saved frame pointer that a walk has relied on.
#[derive(Clone, Copy)]
pub struct Link {
    pub slot: usize,
    pub value: usize,
}

/// Newest first.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Row([Change; WAYS]);

const _: () = assert!(size_of::<Row>() == 64);

pub struct Forecasts {
    /// The row for the last stack.
    next: usize,
    /// Its length is a power of two.
    rows: Box<[Row]>,
    /// When this is full, all is forgotten.
    groups: Vec<[Frame; GROUP]>,
    links: Vec<Link>,
}

impl Default for Forecasts {
    fn default() -> Self {
        Self::with_rows(FEWEST_ROWS)
    }
}

impl Forecasts {
    fn with_rows(count: usize) -> Self {
        const { assert!(MOST_ROWS * GROUPS_FOR_A_ROW + 2 * MOST_FRAMES <= u16::MAX as usize) };
        Self {
            next: 0,
            rows: vec![Row::default(); count].into(),
            groups: Vec::new(),
            links: Vec::new(),
        }
    }

    /// The innermost call is in the runtime, and tells a retain from a release with the same stack.
    #[inline(always)]
    fn move_on(&mut self, innermost: Frame) {
        self.next =
            (innermost.stack.id() as usize + innermost.call as usize) & (self.rows.len() - 1);
    }

    /// If the stack has changed as it lately did before, brings the trail up to date and returns it.
    ///
    /// # Safety
    /// `stack_pointer` must be the present one, of the function that `learn` had it from. The
    /// trail's slots must lie in this thread's own stack.
    #[inline(always)]
    pub unsafe fn follow(&mut self, trail: &mut Trail, stack_pointer: usize) -> Option<Stack> {
        // SAFETY: `move_on` keeps it within the table.
        let Row(row) = unsafe { self.rows.get_unchecked(self.next) };
        let frames = trail.frames();
        let (change, kept, groups) = row.iter().find_map(|change| {
            let base = frames.len().wrapping_sub(usize::from(change.ended) + 1);
            let &Frame { slot, stack, .. } = frames.get(base)?;
            if (slot, stack) != (stack_pointer + change.base_slot as usize, change.base_stack) {
                return None;
            }
            let (start, first_link) = (usize::from(change.start), usize::from(change.first_link));
            // SAFETY: `learn` pushed these. Their slots lie between the stack pointer and the base's.
            unsafe {
                let groups = self
                    .groups
                    .get_unchecked(start..start + usize::from(change.begun).div_ceil(GROUP));
                let links =
                    self.links.get_unchecked(first_link..first_link + usize::from(change.links));
                let has_changed = |slot, to| trail::has_changed(stack_pointer + slot, to);
                let is_wrong =
                    groups.iter().any(|group| group.iter().any(|it| has_changed(it.slot, it.call)))
                        || links.iter().any(|it| {
                            has_changed(it.slot, stack_pointer.wrapping_add(it.value) as u32)
                        });
                (!is_wrong).then_some((change, base + 1, groups))
            }
        })?;
        // SAFETY: they lie between the base and the top of the stack.
        if unsafe { trail.innermost_ended(kept) }.is_some() {
            return None;
        }
        let innermost = groups.last()?[GROUP - 1];
        trail.splice(kept, groups, change.begun.into(), stack_pointer);
        self.move_on(innermost);
        Some(innermost.stack)
    }

    /// A walk from `stack_pointer` has kept `kept` frames of the trail, which had `ended` more.
    pub fn learn(
        &mut self,
        trail: &[Frame],
        kept: usize,
        ended: usize,
        links: &[Link],
        stack_pointer: usize,
    ) {
        let (old, new) = trail.split_at(kept);
        let Some(&innermost) = new.last() else { return };
        if self.groups.len().max(self.links.len()) > self.rows.len() * GROUPS_FOR_A_ROW {
            *self = Self::with_rows(MOST_ROWS.min(4 * self.rows.len()));
        }
        if let Some(base) = old.last()
            && let Ok(base_slot) = u32::try_from(base.slot - stack_pointer)
            && let Ok(ended) = u16::try_from(ended)
            && new.len() <= MOST_FRAMES
        {
            let (start, first_link) = (self.groups.len() as u16, self.links.len() as u16);
            self.links.extend(links.iter().map(|link| Link {
                slot: link.slot - stack_pointer,
                value: link.value.wrapping_sub(stack_pointer),
            }));
            self.groups.extend(new.chunks(GROUP).map(|frames| {
                std::array::from_fn(|index| {
                    let frame = *frames.get(index).unwrap_or(&innermost);
                    Frame { slot: frame.slot - stack_pointer, ..frame }
                })
            }));
            let (begun, links) = (new.len() as u8, links.len() as u8);
            let Row(row) = &mut self.rows[self.next];
            row.copy_within(..WAYS - 1, 1);
            row[0] = Change {
                base_slot,
                base_stack: base.stack,
                ended,
                begun,
                start,
                first_link,
                links,
            };
        }
        self.move_on(innermost);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::cell::Cell;

    #[test]
    fn a_change_is_followed_only_if_every_frame_is_there() {
        const DEPTH: usize = 14;
        // Two words a frame, with the innermost first, as in a thread's stack.
        let memory: [Cell<usize>; 2 * DEPTH] = std::array::from_fn(|index| Cell::new(100 + index));
        let stack_pointer = memory.as_ptr().expose_provenance();
        let frame = |depth: usize| {
            let word = &memory[2 * (DEPTH - depth) - 1];
            let stack = Stack::from_id(depth as u32 + 1);
            Frame { slot: word.as_ptr().expose_provenance(), call: word.get() as u32, stack }
        };
        for kept in 1..DEPTH {
            let (mut forecasts, mut trail) = (Forecasts::default(), Trail::default());
            (0..DEPTH).for_each(|depth| trail.push(frame(depth)));
            // The first finds the row.
            for _ in 0..2 {
                forecasts.learn(trail.frames(), kept, DEPTH - kept, &[], stack_pointer);
            }
            // SAFETY: the slots are all in `memory`, above its start.
            let mut follow = || unsafe { forecasts.follow(&mut trail, stack_pointer) };
            for word in memory.iter().skip(1).step_by(2) {
                word.update(|it| it ^ 1);
                assert_eq!(follow(), None);
                word.update(|it| it ^ 1);
                assert_eq!(follow(), Some(frame(DEPTH - 1).stack));
            }
            let slots = trail.frames().iter().map(|it| it.slot);
            assert!(slots.eq((0..DEPTH).map(|depth| frame(depth).slot)));
        }
    }
}
