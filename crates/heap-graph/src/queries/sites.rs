//! The one frame that stands for each stack.

use crate::stacks::{Frame, StackId, Stacks};

/// A stack's *site* is its innermost frame in the program's own code, or else its innermost.
pub struct Sites(Vec<Option<Frame>>);

impl Sites {
    pub fn new(stacks: &Stacks) -> Sites {
        let mut sites: Vec<Option<Frame>> = vec![None];
        for (callers, frame) in stacks.iter() {
            let outer = sites[callers.0 as usize].filter(|outer| outer.is_own && !frame.is_own);
            sites.push(outer.or(Some(frame)));
        }
        Sites(sites)
    }

    pub fn of(&self, stack: StackId) -> Option<Frame> {
        self.0[stack.0 as usize]
    }
}
