//! Stopping a program that waits for a dead object. A message to one returns zero, so a loop such
//! as `while (![job isFinished])` would never end, and its finding would never reach anyone.

use crate::check::process::settings::{self, DEFAULT_EXIT_CODE};
use crate::check::report::{self, Known};
use crate::object::Object;
use crate::sys::fork::Forkable;
use crate::sys::lock::Lock;
use crate::sys::table::{Map, new_map};
use std::time::{Duration, Instant};

/// A loop that does nothing else gets here in about a second...
const MOST_USES: u64 = 5_000_000;
/// ...and one that sleeps is stopped after this long without a break.
const LONGEST_RUN: Duration = Duration::from_secs(10);
const BREAK: Duration = Duration::from_secs(2);

unsafe extern "C" {
    static stdout: *mut libc::FILE;
    fn ftrylockfile(stream: *mut libc::FILE) -> std::ffi::c_int;
}

/// Of the dead objects that have been reported, by address and serial.
pub struct AllUses(pub Map<(usize, Option<u64>), Uses>);

impl Forkable for AllUses {}

pub static USES: Lock<AllUses> = Lock::new(AllUses(new_map()));

/// Of one dead object.
#[derive(Clone, Copy)]
pub struct Uses {
    pub finding: Known,
    count: u64,
    run_began: Instant,
    latest: Instant,
}

impl Uses {
    pub fn first(finding: Known) -> Self {
        let now = Instant::now();
        Self { finding, count: 1, run_began: now, latest: now }
    }

    pub fn add_one(&mut self) -> Self {
        let now = Instant::now();
        if now - self.latest > BREAK {
            (self.run_began, self.count) = (now, 0);
        }
        (self.latest, self.count) = (now, self.count + 1);
        *self
    }

    pub fn stop_if_endless(self, object: Object) {
        let has_lasted = self.latest - self.run_began >= LONGEST_RUN;
        if (self.count < MOST_USES && !has_lasted) || report::is_suppressed(self.finding) {
            return;
        }
        report::print(format_args!(
            "stopping the program: it has used the dead object at {:#x} {} times without a break, \
             and seems to be looping on it",
            object.address(),
            self.count
        ));
        report::summarise();
        let chosen = settings::get().map(|settings| settings.exit_code).filter(|&code| code != 0);
        // The exit handlers are left out, since they might well wait for the same object. So are the
        // other streams: a thread that waits for input holds the lock of one.
        // SAFETY: `stdout` is a stream, and it is flushed under its lock.
        unsafe {
            if ftrylockfile(stdout) == 0 {
                libc::fflush(stdout);
            }
            libc::_exit(chosen.unwrap_or(DEFAULT_EXIT_CODE).into())
        }
    }
}
