//! Heap snapshots: when one is written, and where to. `capture` reads the heap in a copy of the
//! process, and the rest of the work is done there too, so the program waits only for the copying.

mod contents;
mod listener;
mod naming;
mod own_thread;
mod take;
mod writing;

pub use take::{answer_leaks_with, answer_signals_with};

use crate::check::process::settings::{self, Check, Settings};
use crate::check::process::thread::Undisturbed;
use crate::check::process::threads::Thread;
use crate::check::record::stack::with_room;
use crate::sys::options::Variable;
use crate::sys::report::report;
use arcrt_heap_graph::snapshot::whole_file::WholeFile;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

fn is_possible() -> bool {
    settings::get().is_some_and(Settings::keeps_records)
}

pub fn start() {
    writing::start_clock();
    listen(false);
}

pub extern "C" fn after_fork_in_child() {
    let _undisturbed = Undisturbed::new();
    listen(true);
}

fn listen(is_child: bool) {
    let is_for_snapshots = settings::get().is_some_and(|it| it.checks.has(Check::Heap));
    let switch = Variable::CheckListen;
    if is_possible() && (switch.is_on() || is_for_snapshots && switch.text().is_none()) {
        listener::start(is_child, take::answer);
    }
}

/// For `arcrt_write_snapshot`, which is `entry`.
pub fn write_now(path: Option<&Path>, entry: usize) -> bool {
    let (caller, _undisturbed) = (Thread::calling(entry), Undisturbed::new());
    let Some(path) = path else {
        report!("arcrt_write_snapshot was given no path");
        return false;
    };
    write_file(path, caller)
}

pub fn write_at_the_end(settings: &Settings, caller: Thread) {
    if let Some(pattern) = &settings.snapshot {
        write_file(&with_process_id(pattern), caller);
    }
}

/// Each `%p` in the file's name becomes the process's number.
fn with_process_id(pattern: &Path) -> PathBuf {
    let mut rest = pattern.file_name().unwrap_or_default().as_bytes();
    let mut name = Vec::new();
    while let Some(at) = rest.windows(2).position(|pair| pair == b"%p") {
        name.extend([&rest[..at], std::process::id().to_string().as_bytes()].concat());
        rest = &rest[at + 2..];
    }
    pattern.with_file_name(OsStr::from_bytes(&[&name, rest].concat()))
}

fn write_file(path: &Path, caller: Thread) -> bool {
    let write = || {
        if !is_possible() {
            return Err(
                "objects are not being recorded; run the program with ARCRT_CHECK=heap".into()
            );
        }
        let whole = WholeFile::create(path).map_err(|error| error.to_string())?;
        writing::write(caller, Variable::CheckSnapshotContents.is_on(), &whole.file)?;
        whole.finish().map_err(|error| error.to_string())
    };
    let result: Result<(), String> = with_room(write);
    result
        .inspect_err(|reason| report!("cannot write the snapshot {}: {reason}", path.display()))
        .is_ok()
}
