//! Queueing a signal for one thread.

use arcrt_heap_graph::snapshot::request::{Request, SIGNAL};
use libc::c_int;
use std::io;

/// The kernel's `siginfo_t` as `sigqueue` fills it in.
#[repr(C)]
#[derive(Default)]
struct QueuedSignal {
    signal: c_int,
    error: c_int,
    code: c_int,
    padding: c_int,
    pid: libc::pid_t,
    user: libc::uid_t,
    value: u64,
    rest: [u64; 12],
}

const _: () = assert!(size_of::<QueuedSignal>() == size_of::<libc::siginfo_t>());

/// Only that thread sees the signal, and the kernel lets only its user and root send it.
pub fn send(pid: i32, thread: i32, request: Request) -> io::Result<()> {
    let info = QueuedSignal {
        signal: SIGNAL,
        code: libc::SI_QUEUE,
        pid: std::process::id() as libc::pid_t,
        // SAFETY: `geteuid` has no preconditions.
        user: unsafe { libc::geteuid() },
        value: request.0,
        ..QueuedSignal::default()
    };
    // SAFETY: the call reads one `siginfo_t`.
    let result = unsafe { libc::syscall(libc::SYS_rt_tgsigqueueinfo, pid, thread, SIGNAL, &info) };
    if result == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}
