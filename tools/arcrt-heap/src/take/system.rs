//! The system calls of `take` that the standard library lacks.

use libc::c_int;
use std::sync::atomic::{AtomicI32, Ordering::Relaxed};

pub fn user() -> u32 {
    // SAFETY: `geteuid` has no preconditions.
    unsafe { libc::geteuid() }
}

/// Relaxed: it publishes nothing else.
static INTERRUPTION: AtomicI32 = AtomicI32::new(0);

/// While it lives, a signal that would end us waits, so that an unfinished file can be removed.
pub struct Interruptions;

impl Interruptions {
    pub fn defer() -> Interruptions {
        extern "C" fn note(signal: c_int) {
            INTERRUPTION.store(signal, Relaxed);
        }
        // SAFETY: the handler only stores to an atomic.
        unsafe {
            for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP] {
                if libc::signal(signal, note as *const () as usize) == libc::SIG_IGN {
                    libc::signal(signal, libc::SIG_IGN);
                }
            }
            // A write past `ulimit -f` then fails as one to a full disk does.
            libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
        }
        Interruptions
    }

    pub fn check(&self) -> Result<(), String> {
        if INTERRUPTION.load(Relaxed) == 0 { Ok(()) } else { Err("interrupted".into()) }
    }
}

impl Drop for Interruptions {
    fn drop(&mut self) {
        if let signal @ 1.. = INTERRUPTION.load(Relaxed) {
            // SAFETY: neither call takes a pointer.
            unsafe {
                libc::signal(signal, libc::SIG_DFL);
                libc::raise(signal);
            }
        }
    }
}
