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
    loop {
        let rule = match rules.get(return_address as u64) {
            Some(rule) => Rule(rule),
            None => Rule::learn(return_address),
        };
        if !rule.has(Rule::IN_RUNTIME) {
            frames[length] = return_address;
            length += 1;
        }
        if length == frames.len() || rule.has(Rule::OUTERMOST | Rule::UNUSUAL) {
            return (length == frames.len() || rule.has(Rule::OUTERMOST)).then_some(length);
        }
        let mut caller = stack + rule.frame_size();
        if rule.has(Rule::FROM_FRAME_POINTER) {
            caller = frame.wrapping_add(rule.frame_size());
            if caller < stack + rule.deepest_slot() {
                return None;
            }
        }
        if caller > top {
            return None;
        }
        // SAFETY: both slots lie between the stack pointer and the top of this thread's stack.
        let read = |depth| unsafe {
            std::ptr::with_exposed_provenance::<usize>(caller - depth).read_unaligned()
        };
        // The mask drops aarch64's pointer-authentication code.
        return_address = read(rule.return_address_depth()) & ((1 << ADDRESS_BITS) - 1);
        if return_address == 0 {
            return Some(length);
        }
        if rule.frame_pointer_depth() != 0 {
            frame = read(rule.frame_pointer_depth());
        }
        stack = caller;
    }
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
