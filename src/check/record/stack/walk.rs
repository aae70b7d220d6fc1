//! Finding the calling thread's stack, in programs with or without frame pointers.
//!
//! A walk ends at the first frame of the trail that is still there, so it takes only a few steps.

use super::forecast::{Forecasts, Link};
use super::registers::Registers;
use super::rules::{RULES, Rule};
use super::steps::{callers, step};
use super::trail::{self, Frame, Trail};
use super::tree::Stack;
use crate::check::process::cpu::Interruption;
use crate::check::process::images;
use crate::check::process::thread::{self, Boxed};
use crate::sys::arch::stack_pointer;
use crate::sys::kernel;
use crate::sys::thread::ExitHook;
use crate::sys::tls::thread_state;

/// Once a stack has this many frames and has reached own code, it is not worth a slow walk.
const ENOUGH: usize = 32;
const REMEMBERED_CALLS: usize = 2048;

/// Where a thread was when something happened.
#[derive(Clone, Copy, Default)]
pub struct Moment {
    pub stack: Stack,
    pub thread: u16,
}

impl Moment {
    #[inline(always)]
    pub fn now() -> Self {
        #[inline(never)]
        fn present_stack() -> Stack {
            let here = stack_pointer();
            // SAFETY: it is this function's, and a walk through another stack leaves the trail empty.
            let follow = |it: &mut Walker| unsafe { it.forecasts.follow(&mut it.trail, here) };
            match walker().if_made(follow) {
                Some(stack) => stack,
                // Both start from this frame, so that a walk can serve as a forecast.
                None => stack_from(&Registers::here(), here),
            }
        }
        #[inline(never)]
        fn stack_from(registers: &Registers, here: usize) -> Stack {
            walker().with(&AT_EXIT, |walker| walker.walk(*registers, here))
        }
        Self { stack: present_stack(), thread: thread::current().number() }
    }

    /// Where a signal found this thread. Its first frame is the very instruction.
    pub fn interrupted(at: &Interruption) -> Self {
        let mut registers = Registers::at(at);
        // After a jump to nowhere, the caller is where a function finds it on entry.
        if let Some(caller) =
            at.first_return.filter(|_| images::containing(at.instruction).is_none())
        {
            (registers.return_address, registers.stack) = caller;
        }
        let mut walker = Walker::default();
        let mut stack = match walker.by_rules(registers) {
            Some(_) => walker.extend_trail(0),
            None => walker.afresh(registers, Some(at)),
        };
        if !Rule::of(registers.return_address).has(Rule::IN_RUNTIME) {
            stack = stack.calling(registers.return_address);
        }
        Self { stack, thread: thread::current().number() }
    }
}

/// A frame's return address, and where on the stack that is kept.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Anchor {
    slot: usize,
    call: u32,
}

impl Anchor {
    /// The innermost one at or beyond `address`, at this thread's last [`Moment::now`].
    fn first_from(address: usize) -> Option<Self> {
        let find = |walker: &mut Walker| {
            walker.trail.frames().iter().copied().rfind(|it| it.slot >= address)
        };
        walker().with(&AT_EXIT, find).map(|Frame { slot, call, .. }| Self { slot, call })
    }

    /// Of the frame that holds the local variable at `address`, or of its caller, as they were at
    /// this thread's last [`Moment::now`].
    pub fn above(address: usize) -> Option<Self> {
        thread::current().stack().contains(&address).then(|| Self::first_from(address + 1))?
    }

    /// Whether the frame has certainly ended. Any thread may ask.
    pub fn is_gone(self) -> bool {
        let is_ours = thread::current().stack().contains(&self.slot);
        if is_ours && Self::first_from(self.slot).is_some_and(|anchor| anchor != self) {
            return true;
        }
        // SAFETY: this thread's stack has reached that far, or the kernel has just read it.
        !(is_ours || kernel::can_read(self.slot))
            || unsafe { trail::has_changed(self.slot, self.call) }
    }
}

/// A frame that a step has reached.
#[derive(Clone, Copy)]
struct Found {
    slot: usize,
    return_address: usize,
    /// For the next step.
    rule: Rule,
}

#[derive(Clone, Copy, Default)]
struct Call {
    return_address: usize,
    caller: Stack,
    callee: Stack,
}

struct Walker {
    /// The last stack, outermost first. The runtime's own frames are here, and in no `Stack`.
    trail: Trail,
    forecasts: Forecasts,
    /// The frames of the walk under way that are not on the trail, innermost first.
    fresh: Vec<Found>,
    /// The frame pointers that led to those.
    links: Vec<Link>,
    /// Spares most steps through the tree its lock.
    calls: Box<[Call; REMEMBERED_CALLS]>,
}

impl Default for Walker {
    fn default() -> Self {
        // Built on the heap, since the program's stack may be small.
        let calls = vec![Call::default(); REMEMBERED_CALLS].try_into();
        Self {
            trail: Trail::default(),
            forecasts: Forecasts::default(),
            fresh: Vec::new(),
            links: Vec::new(),
            calls: calls.ok().expect("it has that length"),
        }
    }
}

thread_state!(fn walker() -> Boxed<Walker> = "arcrt_check_walker");

static AT_EXIT: ExitHook = {
    extern "C" fn discard(_: *mut std::ffi::c_void) {
        walker().discard();
    }
    ExitHook::new(discard)
};

impl Walker {
    /// What it learns counts from `stack_pointer`, which is in the same frame as the registers.
    fn walk(&mut self, registers: Registers, stack_pointer: usize) -> Stack {
        let Some(kept) = self.by_rules(registers) else { return self.afresh(registers, None) };
        let ended = self.trail.frames().len() - kept;
        let stack = self.extend_trail(kept);
        self.forecasts.learn(self.trail.frames(), kept, ended, &self.links, stack_pointer);
        stack
    }

    #[inline(always)]
    fn extend_trail(&mut self, kept: usize) -> Stack {
        self.trail.truncate(kept);
        let mut stack = self.trail.frames().last().map_or(Stack::default(), |frame| frame.stack);
        while let Some(Found { slot, return_address, rule }) = self.fresh.pop() {
            if !rule.has(Rule::IN_RUNTIME) {
                stack = self.calling(stack, return_address);
            }
            self.trail.push(Frame { slot, call: return_address as u32, stack });
        }
        stack
    }

    /// Fills `fresh`, and returns how much of the trail still holds. Absent if the stack is not the
    /// thread's own, or has an unusual frame too soon.
    #[inline(always)]
    fn by_rules(&mut self, mut registers: Registers) -> Option<usize> {
        let (bounds, rules) = (thread::current().stack(), RULES.view());
        if !bounds.contains(&registers.stack) {
            return None;
        }
        let mut kept = self.trail.frames().len();
        let mut rule = Rule::in_view(rules, registers.return_address);
        // Where the frame pointer was read from.
        let mut saved = None;
        self.links.clear();
        loop {
            if let Some(slot) =
                saved.filter(|_| rule.has(Rule::FROM_FRAME_POINTER) && !rule.has(Rule::IN_RUNTIME))
            {
                self.links.push(Link { slot, value: registers.frame });
            }
            let (slot, return_address) = match step(&mut registers, rule, bounds.end) {
                Some((_, 0)) => return Some(0),
                Some(caller) => caller,
                None => return (!rule.has(Rule::UNUSUAL) || self.has_enough()).then_some(0),
            };
            if rule.frame_pointer_depth() != 0 {
                saved = Some(registers.stack - rule.frame_pointer_depth());
            }
            rule = Rule::in_view(rules, return_address);
            while !rule.has(Rule::IN_RUNTIME)
                && let Some(old) = self.trail.frames()[..kept].last()
                && old.slot <= slot
            {
                if (old.slot, old.call) != (slot, return_address as u32) {
                    kept -= 1;
                    continue;
                }
                // SAFETY: these slots lie between the one just read and the top of the stack.
                match unsafe { self.trail.innermost_ended(kept - 1) } {
                    Some(ended) => kept = ended,
                    None => return Some(kept),
                }
            }
            self.fresh.push(Found { slot, return_address, rule });
        }
    }

    fn has_enough(&self) -> bool {
        self.fresh.len() >= ENOUGH && self.fresh.iter().any(|it| it.rule.has(Rule::OWN_CODE))
    }

    /// Far slower than `by_rules`. It leaves no trail, since these frames may be on a stack that is
    /// gone by the next walk.
    #[cold]
    #[inline(never)]
    fn afresh(&mut self, registers: Registers, at: Option<&Interruption>) -> Stack {
        self.fresh.clear();
        for (return_address, rule) in callers(registers, at) {
            self.fresh.push(Found { slot: 0, return_address, rule });
            if self.has_enough() {
                break;
            }
        }
        let stack = self.extend_trail(0);
        self.trail.truncate(0);
        stack
    }

    #[inline(always)]
    fn calling(&mut self, caller: Stack, return_address: usize) -> Stack {
        let index = return_address.wrapping_add(caller.id() as usize * 0x9e5);
        let call = &mut self.calls[index % REMEMBERED_CALLS];
        if (call.return_address, call.caller) != (return_address, caller) {
            *call = Call { return_address, caller, callee: caller.calling(return_address) };
        }
        call.callee
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::hint::black_box;

    /// Each bit of `path` chooses a plain frame or a realigned one, which counts from the frame
    /// pointer. `LEVEL` keeps the calls apart, so that they are not folded as a recursion.
    #[inline(never)]
    fn descend<const LEVEL: u32>(path: u32, next: &mut dyn FnMut()) {
        #[repr(align(128))]
        struct Aligned(#[expect(dead_code)] u8);
        #[inline(never)]
        fn realigned<const LEVEL: u32>(next: &mut dyn FnMut()) {
            black_box(&Aligned(black_box(0)));
            next();
            black_box(LEVEL);
        }
        if path >> LEVEL & 1 == 0 {
            next()
        } else {
            realigned::<LEVEL>(next)
        }
        black_box(LEVEL);
    }

    #[test]
    fn a_walk_from_the_last_trail_finds_what_the_unwinder_finds() {
        let mut fast = Walker::default();
        for path in (0..40).map(|turn| turn * 5 % 8) {
            let mut compare = || {
                let fast = fast.walk(Registers::here(), stack_pointer()).return_addresses();
                let mut slow = Vec::new();
                crate::sys::unwinder::walk_stack(&mut |frame| {
                    slow.push(frame.call_address().wrapping_add(1));
                    true
                });
                // They differ in the frames of their own calls.
                let shared = slow.iter().position(|&call| call == fast[1]).unwrap();
                assert_eq!(fast[1..9], slow[shared..shared + 8]);
            };
            descend::<0>(path, &mut || {
                descend::<1>(path, &mut || descend::<2>(path, &mut compare))
            });
            assert!(!fast.trail.frames().is_empty());
        }
    }

    #[test]
    fn a_forecast_gives_what_a_whole_walk_finds() {
        for path in (0..400).map(|turn| turn * turn / 7 % 8) {
            let mut compare = || {
                // Two calls, so that the stack changes each time.
                let callers = [Moment::now(), Moment::now()].map(|it| it.stack.caller());
                let whole = Walker::default().walk(Registers::here(), stack_pointer());
                assert_eq!(callers, [Some(whole); 2]);
            };
            descend::<0>(path, &mut || {
                descend::<1>(path, &mut || descend::<2>(path, &mut compare))
            });
        }
    }
}
