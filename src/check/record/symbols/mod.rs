//! From addresses in this process to functions, files and lines.

mod arc;
pub mod code;
pub mod files;
pub mod methods;
mod tail_calls;

pub use arc::is_arc;
pub use arcrt_findings::Frame;
pub use files::{FILES, variable};
pub use tail_calls::{frames_of_event, selector_sent, tail_caller};

use super::stack::{Stack, with_room};
use crate::check::process::images;
use arcrt_symbols::without_start_up;
use files::Place;
use std::sync::Arc;

/// The places of a stack's calls, innermost first.
pub struct Calls(Vec<Arc<Place>>);

impl Calls {
    /// It tries again to read a file that could not be read before.
    fn read(stack: Stack) -> Self {
        Self(files::read(calls_of(stack)))
    }

    /// Quick if the calls have been seen before, and safe on a small stack.
    pub fn recalled(stack: Stack) -> Self {
        let recalled = files::recall(calls_of(stack));
        recalled.map_or_else(|| with_room(|| Self::read(stack)), Self)
    }

    /// Without the runtime's frames or those that started the thread.
    fn frames(&self) -> impl Iterator<Item = &Frame> {
        let frames = self.0.iter().flat_map(|place| &place.frames);
        frames.clone().take(without_start_up(frames))
    }

    pub fn site(&self) -> Option<&Frame> {
        let best = self.frames().find(|frame| frame.rank() == 0);
        best.or_else(|| self.frames().min_by_key(|frame| frame.rank()))
    }

    /// The lines of the suppressions that name one of the calls.
    pub fn rules(&self) -> impl Iterator<Item = usize> {
        self.0.iter().flat_map(|place| &place.rules).copied()
    }
}

/// Leaves out those that started the thread, since the C library's debug file is slow to read.
fn calls_of(stack: Stack) -> Vec<usize> {
    let mut calls: Vec<_> = stack.return_addresses().iter().map(|address| address - 1).collect();
    while calls.pop_if(|call| images::may_start_threads(*call)).is_some() {}
    calls
}

/// Innermost first, without the runtime's frames or those that started the thread.
pub fn frames(stack: Stack) -> Vec<Frame> {
    Calls::read(stack).frames().cloned().collect()
}

/// Where a stack's call is in the program's own code.
pub fn site(stack: Stack) -> Option<Frame> {
    Calls::read(stack).site().cloned()
}

/// The functions at an instruction: several if some were inlined, and none in the runtime.
pub fn describe(address: usize) -> Vec<Frame> {
    files::read(vec![address])[0].frames.clone()
}

/// Whether reports leave out the code at `address`. It is safe on a small stack.
pub fn is_runtime(address: usize) -> bool {
    images::is_in_runtime_library(address)
        || !images::may_start_threads(address) && with_room(|| describe(address).is_empty())
}
