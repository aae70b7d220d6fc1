//! `objc[pid]:` reports on standard error. Printing allocates nothing, so it works when memory is gone.

use super::kernel;
use std::fmt::{self, Arguments, Write};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// Relaxed: it publishes nothing.
static HALTS_BY_EXIT: AtomicBool = AtomicBool::new(false);

/// Prints one report, formatted like `println!`.
macro_rules! report {
    ($($argument:tt)*) => { $crate::sys::report::print(format_args!($($argument)*)) };
}
pub(crate) use report;

/// Prints one report and ends the process.
macro_rules! fatal {
    ($($argument:tt)*) => { $crate::sys::report::print_and_halt(format_args!($($argument)*)) };
}
pub(crate) use fatal;

/// Defines an empty exported function for a debugger to break on.
macro_rules! breakpoint_body {
    ($name:literal $(, $argument:expr)?) => {{
        // The text differs between hooks, which keeps the optimiser from merging or dropping them.
        // SAFETY: it is only a comment.
        unsafe { ::std::arch::asm!(concat!("/* ", $name, " */"), options(nostack)) };
        $(::std::hint::black_box($argument);)?
    }};
}
pub(crate) use breakpoint_body;

/// Gathers a report so that it reaches the stream in one write, and threads do not interleave.
struct Line {
    bytes: [u8; 1024],
    length: usize,
}

impl Line {
    fn flush(&mut self) {
        kernel::write_to_stderr(&self.bytes[..std::mem::take(&mut self.length)]);
    }
}

impl Write for Line {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        for &byte in text.as_bytes() {
            if self.length == self.bytes.len() {
                self.flush();
            }
            self.bytes[self.length] = byte;
            self.length += 1;
        }
        Ok(())
    }
}

#[cold]
pub fn print(message: Arguments) {
    let mut line = Line { bytes: [0; _], length: 0 };
    let _ = writeln!(line, "objc[{}]: {message}", std::process::id());
    line.flush();
}

#[cold]
pub fn print_and_halt(message: Arguments) -> ! {
    print(message);
    halt()
}

/// Makes [`halt`] exit with status 1, instead of aborting.
pub(super) fn halt_by_exit() {
    HALTS_BY_EXIT.store(true, Relaxed);
}

/// Ends the process after a fatal report.
#[cold]
pub fn halt() -> ! {
    if HALTS_BY_EXIT.load(Relaxed) {
        report!("HALTED");
        // SAFETY: `_exit` has no preconditions.
        unsafe { libc::_exit(1) }
    }
    std::process::abort()
}

/// A panic is a bug in the runtime, and must never unwind into the program's handlers.
pub fn stop_on_panic() {
    std::panic::set_hook(Box::new(|panic| fatal!("internal error in arcrt: {panic}")));
}
