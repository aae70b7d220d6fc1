//! A line on the terminal that shows how long work is going.

use crate::words;
use std::io::{self, IsTerminal, Read, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

const INTERVAL: Duration = Duration::from_millis(250);

/// What is being done, and how many bytes that will take if it is known.
type Stage = (&'static str, Option<u64>);

pub struct Progress {
    /// Relaxed: it is only shown.
    bytes: Arc<AtomicU64>,
    painter: Option<(Sender<Stage>, JoinHandle<()>)>,
}

impl Progress {
    pub fn start() -> Progress {
        let bytes = Arc::new(AtomicU64::new(0));
        let painter = io::stderr().is_terminal().then(|| {
            let ((sender, stages), bytes) = (mpsc::channel(), Arc::clone(&bytes));
            (sender, thread::spawn(move || paint(&stages, &bytes)))
        });
        Progress { bytes, painter }
    }

    pub fn stage(&self, doing: &'static str, total_bytes: Option<u64>) {
        self.bytes.store(0, Relaxed);
        if let Some((stages, _)) = &self.painter {
            let _ = stages.send((doing, total_bytes));
        }
    }

    /// What is read from the result counts towards the present stage.
    pub fn counting(&self, source: impl Read) -> impl Read {
        Counting { source, bytes: &self.bytes }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some((stages, painter)) = self.painter.take() {
            drop(stages);
            let _ = painter.join();
        }
    }
}

fn paint(stages: &mpsc::Receiver<Stage>, bytes: &AtomicU64) {
    let show = |line: &str| _ = write!(io::stderr(), "\r{line}\x1b[K");
    let (start, mut stage, mut has_shown) = (Instant::now(), ("Working", None), false);
    loop {
        match stages.recv_timeout(INTERVAL) {
            Ok(next) => stage = next,
            Err(RecvTimeoutError::Disconnected) => break,
            Err(RecvTimeoutError::Timeout) => {
                let amount = match (bytes.load(Relaxed), stage.1) {
                    (0, _) => String::new(),
                    (done, Some(total @ 1..)) => format!(": {}%", (done * 100 / total).min(100)),
                    (done, _) => format!(": {}", words::size(done)),
                };
                show(&format!("{}{amount} ({} s)", stage.0, start.elapsed().as_secs()));
                has_shown = true;
            }
        }
    }
    if has_shown {
        show("");
    }
}

struct Counting<'a, Source> {
    source: Source,
    bytes: &'a AtomicU64,
}

impl<Source: Read> Read for Counting<'_, Source> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.source.read(buffer).inspect(|&count| _ = self.bytes.fetch_add(count as u64, Relaxed))
    }
}
