//! How `arcrt-heap take` asks a process for a snapshot.
//!
//! The tool listens on an abstract socket, and queues a signal that carries a [`Request`] for the
//! thread named [`THREAD_NAME`]. The process connects and sends the snapshot. If that fails, at any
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

/// A random number that names the socket, with the options in its low byte.
#[derive(Clone, Copy)]
pub struct Request(pub u64);

impl Request {
    const CONTENTS: u64 = 1;

    pub fn new(random: u64, wants_contents: bool) -> Request {
        Request(random << 8 | if wants_contents { Self::CONTENTS } else { 0 })
    }

    pub fn wants_contents(self) -> bool {
        self.0 & Self::CONTENTS != 0
    }

    pub fn socket(self) -> io::Result<SocketAddr> {
        SocketAddr::from_abstract_name(format!("arcrt-heap/{:x}", self.0))
    }
}
