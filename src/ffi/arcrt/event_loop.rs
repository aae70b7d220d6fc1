//! A pool for each turn of an event loop.
#![allow(non_camel_case_types)]

use crate::language::event_loop::{self, Handle};

pub type arcrt_loop_t = u64;

/// Call when an event loop starts to run on this thread. Pushes a pool for its first turn, and
/// returns a handle, never 0, for the other calls. Loops may nest.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn arcrt_loop_enter() -> arcrt_loop_t {
    event_loop::enter().0
}

/// Call before the loop sleeps. Releases what this turn autoreleased, and pushes a pool for the
/// next. Fatal unless `handle` is this thread's innermost loop.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn arcrt_loop_turn(handle: arcrt_loop_t) {
    event_loop::turn(Handle(handle));
}

/// Call when the loop stops. Releases what its last turn autoreleased. Fatal unless `handle` is
/// this thread's innermost loop.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn arcrt_loop_exit(handle: arcrt_loop_t) {
    event_loop::exit(Handle(handle));
}

/// The innermost loop that this thread has entered and not exited, or 0.
#[unsafe(no_mangle)]
pub extern "C" fn arcrt_loop_current() -> arcrt_loop_t {
    event_loop::current().map_or(0, |handle| handle.0)
}
