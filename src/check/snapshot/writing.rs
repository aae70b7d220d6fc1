//! From the running process to a snapshot's bytes.

use super::{contents, naming};
use crate::check::capture::{self, Thread};
use crate::check::settings::{self, Settings};
use crate::check::symbols::images;
use arcrt_heap_graph::snapshot::{self, Process, Snapshot};
use once_cell::race::OnceBox;
use std::io::Write;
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

/// Returns when it is all written. `out` is used in a copy of the process, so it must be a descriptor.
pub fn write(caller: Thread, has_contents: bool, out: impl Write) -> Result<(), String> {
    let process = this_process();
    let complaint = capture::with_graph(caller, |graph| {
        let mut graph = snapshot::condense(graph);
        naming::name_stacks(&mut graph);
        naming::add_tallies(&mut graph);
        let contents = if has_contents { contents::read(&mut graph) } else { Default::default() };
        let written = snapshot::write(&Snapshot { process, graph, contents }, out);
        written.err().map_or(Vec::new(), |error| error.to_string().into_bytes())
    })?;
    if complaint.is_empty() { Ok(()) } else { Err(String::from_utf8_lossy(&complaint).into()) }
}
