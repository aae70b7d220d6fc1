//! From a frame to its caller, with no read that could crash.

use super::registers::{FRAME_POINTER, Registers};
use super::rules::Rule;
use crate::check::process::{cpu, space};
use crate::sys::arch::ADDRESS_BITS;
use crate::sys::unwinder::{self, Frame};
use crate::sys::{kernel, pages};

/// # Safety
/// The word must be readable.
#[inline(always)]
unsafe fn read(address: usize) -> usize {
    // SAFETY: the caller's promise.
    unsafe { std::ptr::with_exposed_provenance::<usize>(address).read_unaligned() }
}

/// Moves to the caller's frame, and returns the slot and the return address. It reads only the part
/// of the stack that is in use, so a rule that `dlclose` has made stale can spoil a trace but cannot
/// crash.
#[inline(always)]
pub fn step(registers: &mut Registers, rule: Rule, top: usize) -> Option<(usize, usize)> {
    let mut caller = registers.stack + rule.frame_size();
    if rule.has(Rule::FROM_FRAME_POINTER) {
        caller = registers.frame.wrapping_add(rule.frame_size());
        if caller < registers.stack + rule.deepest_slot() {
            return None;
        }
    }
    if caller > top || rule.has(Rule::OUTERMOST | Rule::UNUSUAL) {
        return None;
    }
    registers.stack = caller;
    let slot = caller - rule.return_address_depth();
    // SAFETY: both slots lie between the stack pointer and the top of this thread's stack.
    unsafe {
        if rule.frame_pointer_depth() != 0 {
            registers.frame = read(caller - rule.frame_pointer_depth());
        }
        // The mask drops aarch64's pointer-authentication code.
        Some((slot, read(slot) & ((1 << ADDRESS_BITS) - 1)))
    }
}

/// `step`, on a stack whose top is not known. The kernel is asked before each page is read.
pub fn step_anywhere(registers: &mut Registers, rule: Rule) -> Option<(usize, usize)> {
    const LARGEST_FRAME: usize = 1 << 20;
    let mut top = registers.stack.next_multiple_of(pages::size());
    while !rule.has(Rule::OUTERMOST | Rule::UNUSUAL) {
        match step(registers, rule, top) {
            None if top - registers.stack <= LARGEST_FRAME && kernel::can_read(top) => {
                top += pages::size();
            }
            caller => return caller,
        }
    }
    None
}

/// Shows `goes_on` the return address and rule of each frame that libgcc's unwinder finds, until it
/// says no.
///
/// A signal may come at an address that has no code, or between calls, where even a compiler's unwind
/// table may be wrong. libgcc reads wherever it is led, so beyond a handler its steps are tried here first.
pub fn unwind(mut goes_on: impl FnMut(usize, Rule) -> bool) {
    let mut is_interrupted = false;
    unwinder::walk_stack(&mut |frame| {
        let return_address = frame.call_address().wrapping_add(1);
        if return_address == 0 {
            return false;
        }
        let rule = Rule::of(return_address);
        is_interrupted |= rule.has(Rule::SIGNAL);
        goes_on(return_address, rule) && (!is_interrupted || can_leave(frame, return_address, rule))
    });
}

fn can_leave(frame: Frame, return_address: usize, rule: Rule) -> bool {
    let stack = frame.stack_pointer();
    let next = if rule.has(Rule::SIGNAL) {
        space::word(stack + cpu::INTERRUPTED_INSTRUCTION)
    } else if rule.has(Rule::UNUSUAL) {
        return true;
    } else {
        // SAFETY: calls preserve it, and each step so far has kept it in readable memory.
        let frame = unsafe { frame.preserved(FRAME_POINTER.0.into()) };
        step_anywhere(&mut Registers { return_address, stack, frame }, rule).map(|(_, to)| to)
    };
    // libgcc compares nine bytes of undescribed code with the way out of a signal handler.
    next.is_some_and(|code| kernel::can_read(code) && kernel::can_read(code + 8))
}
