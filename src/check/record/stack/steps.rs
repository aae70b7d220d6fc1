//! From a frame to its caller, with no read that could crash.
//!
//! libgcc's unwinder would not do. It reads wherever a table leads, and between calls even a compiler's
//! may be wrong. It also takes a lock, which the code that a signal has interrupted may hold.

use super::registers::Registers;
use super::rules::Rule;
use crate::check::process::cpu::{self, Interruption, WORD};
use crate::check::process::{pages, space};
use crate::sys::arch::{ADDRESS_BITS, stack_pointer};
use crate::sys::kernel;
use crate::sys::pages::size as page_size;

/// Drops aarch64's pointer-authentication code.
const ADDRESS: usize = (1 << ADDRESS_BITS) - 1;

/// # Safety
/// The word must be readable.
#[inline(always)]
unsafe fn read(address: usize) -> usize {
    // SAFETY: the caller's promise.
    unsafe { std::ptr::with_exposed_provenance::<usize>(address).read_unaligned() }
}

/// The caller's stack pointer. The slots that `rule` names lie between it and the present one.
#[inline(always)]
fn callers_stack(registers: &Registers, rule: Rule) -> Option<usize> {
    let mut caller = registers.stack + rule.frame_size();
    if rule.has(Rule::FROM_FRAME_POINTER) {
        caller = registers.frame.wrapping_add(rule.frame_size());
        if caller < registers.stack + rule.deepest_slot() {
            return None;
        }
    }
    (!rule.has(Rule::OUTERMOST | Rule::UNUSUAL)).then_some(caller)
}

/// Moves to the caller's frame, and returns the slot and the return address. It reads only the part
/// of the stack that is in use, so a rule that `dlclose` has made stale can spoil a trace but cannot
/// crash.
#[inline(always)]
pub fn step(registers: &mut Registers, rule: Rule, top: usize) -> Option<(usize, usize)> {
    let caller = callers_stack(registers, rule).filter(|&caller| caller <= top)?;
    registers.stack = caller;
    let slot = caller - rule.return_address_depth();
    // SAFETY: both slots lie between the stack pointer and the top of this thread's stack.
    unsafe {
        if rule.frame_pointer_depth() != 0 {
            registers.frame = read(caller - rule.frame_pointer_depth());
        }
        Some((slot, read(slot) & ADDRESS))
    }
}

/// The return address and rule of each frame outside that of `registers`, on any stack and through
/// any signal handler. `at` is the interruption that they come from, if they do.
pub fn callers(
    mut registers: Registers,
    at: Option<&Interruption>,
) -> impl Iterator<Item = (usize, Rule)> + use<> {
    /// Stale signal frames could lead in a circle.
    const MOST: usize = 1 << 16;
    let mut first_return = at.and_then(|it| it.first_return);
    let mut rule = Rule::of(registers.return_address);
    let mut readable_page = stack_pointer() / page_size();
    let next = move || {
        let unsaved = first_return.take().filter(|_| rule.has(Rule::UNSAVED));
        registers = if let Some((to, stack)) = unsaved {
            Registers {
                return_address: to & ADDRESS,
                stack: stack + rule.frame_size(),
                ..registers
            }
        } else if rule.has(Rule::SIGNAL) {
            let at = interruption_below(registers.stack)?;
            first_return = at.first_return;
            Registers::at(&at)
        } else if rule.has(Rule::REALIGNED) {
            leave_realigned(registers, rule)?
        } else {
            leave_asking_the_kernel(registers, rule, &mut readable_page)?
        };
        (registers.return_address != 0).then(|| {
            rule = Rule::of(registers.return_address);
            (registers.return_address, rule)
        })
    };
    std::iter::from_fn(next).take(MOST)
}

/// For the stack pointer with which a signal handler returns.
fn interruption_below(stack_pointer: usize) -> Option<Interruption> {
    let start = stack_pointer + cpu::SIGNAL_CONTEXT;
    let context = std::ptr::with_exposed_provenance::<libc::ucontext_t>(start);
    let pages = pages::around(start..start + size_of::<libc::ucontext_t>());
    let is_readable = context.is_aligned() && pages.step_by(page_size()).all(kernel::can_read);
    // SAFETY: the kernel has just read it, and any bytes are valid there.
    is_readable.then(|| cpu::interruption(unsafe { &*context }))
}

fn leave_realigned(Registers { frame, .. }: Registers, rule: Rule) -> Option<Registers> {
    let stack = space::word(frame.wrapping_sub(rule.frame_size()))?;
    let return_address = space::word(stack.checked_sub(WORD)?)? & ADDRESS;
    Some(Registers { return_address, stack, frame: space::word(frame)? })
}

/// Nothing says where a coroutine's stack ends, so the kernel is asked before each page is read.
fn leave_asking_the_kernel(
    mut registers: Registers,
    rule: Rule,
    readable_page: &mut usize,
) -> Option<Registers> {
    // A stale signal frame may have given any stack pointer.
    (registers.stack <= ADDRESS).then_some(())?;
    let caller = callers_stack(&registers, rule).filter(|it| it.is_multiple_of(WORD))?;
    for depth in [rule.frame_pointer_depth(), rule.return_address_depth()] {
        let (slot, page) = (caller - depth, (caller - depth) / page_size());
        if depth != 0 && page != *readable_page {
            *readable_page = kernel::can_read(slot).then_some(page)?;
        }
    }
    let (_, return_address) = step(&mut registers, rule, caller)?;
    Some(Registers { return_address, ..registers })
}
