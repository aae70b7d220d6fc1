//! Retains that an object has made up for. One that must be pointed to by its own parts may release
//! itself once they have retained it, as GNUstep's windows and text views do. Their pointers then
//! look as if they own it, and do not.

use crate::check::record::ledger::{Ledger, Line};
use crate::check::record::stack::Stack;
use crate::class::methods;
use crate::object::Class;
use crate::sys::table::{Map, new_map};

pub struct Finder {
    /// Whether a function is a method of a class or of its superclasses, other than the root.
    is_method: Map<(Class, usize), bool>,
}

/// Whether `stack` was taken during the call that `frame` is in.
fn is_during(stack: Stack, frame: Stack) -> bool {
    stack.outwards().any(|it| (it.function(), it.caller()) == (frame.function(), frame.caller()))
}

impl Finder {
    pub fn new() -> Self {
        Self { is_method: new_map() }
    }

    /// Takes each such retain out of the ledger, with its release, and returns their stacks.
    pub fn take_from(
        &mut self,
        ledger: &mut Ledger,
        class: Class,
        allocation: Stack,
    ) -> Vec<Stack> {
        /// Further down, a retain is the callee's own business.
        const MOST_CALLS: u32 = 6;
        let mut undone = Vec::new();
        if ledger.lines().iter().all(|line| line.count > 0) {
            return undone;
        }
        let mut lines: Vec<Line> = ledger.lines().to_vec();
        for out in 0..lines.len() {
            let release = lines[out].stack();
            if lines[out].count >= 0
                || !self.is_method(class, release)
                || is_during(allocation, release)
            {
                continue;
            }
            let is_below = |line: &Line| {
                let calls = line.stack().depth().saturating_sub(release.depth());
                line.count > 0
                    && (1..=MOST_CALLS).contains(&calls)
                    && is_during(line.stack(), release)
            };
            if let Some(into) = lines.iter().rposition(is_below) {
                undone.push(lines[into].stack());
                (lines[into].count, lines[out].count) =
                    (lines[into].count - 1, lines[out].count + 1);
            }
        }
        lines.retain(|line| line.count != 0);
        *ledger = Ledger::resume(&lines);
        undone
    }

    fn is_method(&mut self, class: Class, frame: Stack) -> bool {
        *self.is_method.entry((class, frame.function())).or_insert_with(|| {
            let has =
                |class| methods::list(class).iter().any(|it| it.imp() as usize == frame.function());
            class.ancestry().filter(|class| class.superclass().is_some()).any(has)
        })
    }
}
