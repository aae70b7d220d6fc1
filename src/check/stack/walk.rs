//! Collecting the calling thread's return addresses, in programs with or without frame pointers.

use super::registers::Registers;
use super::rules::{RULES, Rule};
use crate::check::symbols::images;
use crate::check::thread;
use crate::language::exceptions::unwinder;
use crate::sys::arch::ADDRESS_BITS;

/// Fills `frames`, innermost first and without the shared runtime's own, and returns how many.
#[inline(always)]
pub fn walk(frames: &mut [usize]) -> usize {
    by_rules(frames).unwrap_or_else(|| by_unwinder(frames))
}

/// Reads only the part of the thread's stack that is in use, so a rule that `dlclose` has made
/// stale can spoil a trace but cannot crash.
#[inline(always)]
fn by_rules(frames: &mut [usize]) -> Option<usize> {
    let Registers { mut return_address, mut stack, mut frame } = Registers::here();
    let top = thread::current().top_of_stack_holding(stack)?;
    let rules = RULES.view();
    let mut length = 0;
    while return_address != 0 {
        let known = rules.get(return_address as u64);
        let rule = known.map_or_else(|| Rule::learn(return_address), Rule);
        frames[length] = return_address;
        length += usize::from(!rule.has(Rule::IN_RUNTIME));
        if length == frames.len() || rule.has(Rule::OUTERMOST) {
            break;
        }
        let base = if rule.has(Rule::FROM_FRAME_POINTER) { frame } else { stack };
        let caller = base.wrapping_add(rule.frame_size());
        let deepest = rule.return_address_depth().max(rule.frame_pointer_depth());
        if rule.has(Rule::UNUSUAL) || caller > top || caller < stack + deepest {
            return None;
        }
        // SAFETY: both slots lie between the stack pointer and the top of this thread's stack.
        let read = |depth| unsafe {
            std::ptr::with_exposed_provenance::<usize>(caller - depth).read_unaligned()
        };
        // The mask drops aarch64's pointer-authentication code.
        return_address = read(rule.return_address_depth()) & ((1 << ADDRESS_BITS) - 1);
        if rule.frame_pointer_depth() != 0 {
            frame = read(rule.frame_pointer_depth());
        }
        stack = caller;
    }
    Some(length)
}

/// Far slower, but at home in signal handlers and on the stacks of coroutines.
#[cold]
#[inline(never)]
fn by_unwinder(frames: &mut [usize]) -> usize {
    let mut length = 0;
    unwinder::walk_stack(&mut |frame| {
        frames[length] = frame.call_address().wrapping_add(1);
        length +=
            usize::from(frames[length] != 0 && !images::is_in_runtime_library(frames[length]));
        length < frames.len()
    });
    length
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::hint::black_box;

    /// Alternates between a plain frame and a realigned one, which counts from the frame pointer.
    #[inline(never)]
    fn descend(depth: usize, both: &mut [[usize; 64]; 2]) -> [usize; 2] {
        #[repr(align(128))]
        struct Aligned(#[expect(dead_code)] u8);
        #[inline(never)]
        fn realigned(depth: usize, both: &mut [[usize; 64]; 2]) -> [usize; 2] {
            black_box(&Aligned(black_box(0)));
            black_box(descend(depth - 1, both))
        }
        match depth {
            0 => [by_rules(&mut both[0]).unwrap(), by_unwinder(&mut both[1])],
            _ => black_box(realigned(depth, both)),
        }
    }

    #[test]
    fn the_rules_find_what_the_unwinder_finds() {
        let mut both = [[0; 64]; 2];
        let [fast, slow] = descend(5, &mut both);
        assert!(fast > 10);
        // They differ only in the frames of their own calls.
        assert_eq!(both[0][1..fast], both[1][slow - (fast - 1)..slow]);
    }
}
