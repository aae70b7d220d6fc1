//! From the running process to a snapshot's bytes.

use super::{contents, naming};
use crate::check::process::images;
use crate::check::process::settings::{self, Settings};
use crate::check::process::threads::Thread;
use crate::check::search::graph::{self};
use arcrt_heap_graph::snapshot::{self, Process, Snapshot};
use once_cell::race::OnceBox;
use std::fs::File;
use std::io;
use std::os::fd::AsFd;
use std::time::{Instant, SystemTime};

static START: OnceBox<(SystemTime, Instant)> = OnceBox::new();

pub fn start_clock() -> &'static (SystemTime, Instant) {
    START.get_or_init(|| Box::new((SystemTime::now(), Instant::now())))
}

fn this_process() -> Process {
    let (date, instant) = start_clock();
    Process {
        program: images::program().map(|path| path.display().to_string()).unwrap_or_default(),
        pid: std::process::id(),
        started: date.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_micros() as u64,
        age: instant.elapsed().as_micros() as u64,
        has_ledgers: settings::get().is_some_and(Settings::keeps_ledgers),
    }
}

/// Returns when it is all written.
pub fn write(caller: Thread, has_contents: bool, out: impl AsFd) -> Result<(), String> {
    // The copy closes descriptor 0, which `out` may be. A clone's is 3 or more.
    let out = File::from(out.as_fd().try_clone_to_owned().map_err(|error| error.to_string())?);
    let process = this_process();
    let answer = graph::with_graph(caller, |graph| {
        let mut graph = snapshot::condense(graph);
        naming::name_stacks(&mut graph);
        naming::add_tallies(&mut graph);
        let contents = if has_contents { contents::read(&mut graph) } else { Default::default() };
        let written =
            snapshot::write(&Snapshot { process: process.clone(), graph, contents }, &out);
        // Only the number, since `strerror` takes locks and calls `malloc`.
        let error = written.err().map(|error| error.raw_os_error().unwrap_or(libc::EIO));
        error.into_iter().flat_map(i32::to_ne_bytes).collect()
    })?;
    match answer.first_chunk() {
        Some(&error) => Err(io::Error::from_raw_os_error(i32::from_ne_bytes(error)).to_string()),
        None => Ok(()),
    }
}
