//! Whether descriptor 2 is meant for messages. In a program that has closed it, the next file or
//! socket gets that number by chance, and must not get a report.

use crate::sys::kernel;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// The device and the inode of the file that the process started with, or has since put there.
/// Relaxed: a report that races with a redirection may go either way.
static MEANT: [AtomicU64; 2] = [const { AtomicU64::new(0) }; _];

pub fn identity() -> Option<(u64, u64)> {
    kernel::status_of(libc::STDERR_FILENO).map(|file| (file.st_dev, file.st_ino))
}

/// Takes what is there now for the program's choice.
pub fn accept() {
    if let Some((device, inode)) = identity().filter(|_| super::owns_its_memory()) {
        MEANT[0].store(device, Relaxed);
        MEANT[1].store(inode, Relaxed);
    }
}

pub fn is_meant() -> bool {
    identity() == Some((MEANT[0].load(Relaxed), MEANT[1].load(Relaxed)))
}
