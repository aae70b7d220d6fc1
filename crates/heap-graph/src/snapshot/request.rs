//! How `arcrt-heap` asks a process for a snapshot, or for its leaks.
//!
//! The tool listens on an abstract socket, and queues a signal that carries a [`Request`] for the
//! thread named [`THREAD_NAME`]. The process connects and sends its answer. If that fails, at any
//! point, it sends [`COMPLAINT`] and then the reason.

use std::ffi::CStr;
use std::io;
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::SocketAddr;

pub const THREAD_NAME: &CStr = c"arcrt-snapshot";

/// `SIGSTKFLT`, which neither the kernel nor the C library uses.
pub const SIGNAL: i32 = 16;

/// A byte that JSON never has.
pub const COMPLAINT: u8 = 0;

/// The answer to each is JSON that has [`super::ENDING`] as its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Question {
    Snapshot = 0,
    SnapshotWithContents = 1,
    Leaks = 2,
    LeaksAndHeldBack = 3,
}

/// A random number that names the socket, with the question in its low byte.
#[derive(Clone, Copy)]
pub struct Request(pub u64);

impl Request {
    const END: u8 = u8::MAX;

    pub fn new(random: u64, question: Question) -> Request {
        Request(random << 8 | question as u64)
    }

    /// Asks for the checks that come at the end, and then for `signal`. It has no socket and no answer.
    pub fn to_end_by(signal: i32) -> Request {
        Request((signal as u64) << 8 | u64::from(Self::END))
    }

    pub fn signal(self) -> Option<i32> {
        (self.0 as u8 == Self::END).then_some((self.0 >> 8) as i32)
    }

    /// Absent if it is one that a later release has added.
    pub fn question(self) -> Option<Question> {
        use Question::*;
        [Snapshot, SnapshotWithContents, Leaks, LeaksAndHeldBack]
            .get(usize::from(self.0 as u8))
            .copied()
    }

    pub fn socket(self) -> io::Result<SocketAddr> {
        SocketAddr::from_abstract_name(format!("arcrt-heap/{:x}", self.0))
    }
}
