//! `arcrt-heap take`; `arcrt_heap_graph::snapshot::request` describes the exchange. The tool writes
//! the file, so the process needs no right to, and a full disk is no concern of its.

mod system;

use crate::arguments::Arguments;
use crate::progress::Progress;
use arcrt_heap_graph::snapshot::ENDING;
use arcrt_heap_graph::snapshot::request::{COMPLAINT, Question, Request};
use arcrt_heap_graph::snapshot::whole_file::WholeFile;
use arcrt_listener::{Listener, State};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::PathBuf;
use std::time::{Duration, Instant};
use system::Interruptions;

const POLL: Duration = Duration::from_millis(20);
/// How long a process may be idle, stopped or gone before we cease to expect an answer.
const PATIENCE: Duration = Duration::from_secs(3);
/// Of a request that an idle process has not answered.
const MOST_REPEATS: u32 = 3;

pub fn run(arguments: &Arguments, progress: &Progress) -> Result<String, String> {
    let question =
        if arguments.has("contents") { Question::SnapshotWithContents } else { Question::Snapshot };
    let exchange = Exchange::with(arguments.get("PID"), question)?;
    let path: PathBuf = arguments.get("FILE");
    let cannot_write = |error: io::Error| format!("cannot write {}: {error}", path.display());
    let mut output = WholeFile::create(&path).map_err(cannot_write)?;
    progress.stage("Taking the snapshot", None);
    let stream = exchange.ask()?;
    exchange.receive(progress.counting(stream), |bytes| {
        output.file.write_all(bytes).map_err(cannot_write)
    })?;
    output.finish().map_err(cannot_write)?;
    Ok(String::new())
}

pub struct Exchange {
    listener: Listener,
    question: Question,
    interruptions: Interruptions,
}

impl Exchange {
    pub fn with(pid: i32, question: Question) -> Result<Self, String> {
        let listener = Listener::find(pid)?;
        if ![0, listener.user].contains(&system::user()) {
            let pid = listener.pid;
            return Err(format!(
                "process {pid} is another user's; only that user and root may ask"
            ));
        }
        Ok(Self { listener, question, interruptions: Interruptions::defer() })
    }

    fn failure(&self, what: impl std::fmt::Display) -> String {
        let wanted = match self.question {
            Question::Snapshot | Question::SnapshotWithContents => "snapshot of",
            Question::Leaks | Question::LeaksAndHeldBack => "search for leaks in",
        };
        format!("no {wanted} process {}: {what}", self.listener.pid)
    }

    fn excuse(&self, state: State) -> String {
        self.failure(match state {
            State::Stopped => {
                "it is stopped; let it go on, or in a debugger call arcrt_write_snapshot"
            }
            State::Gone => "it has ended",
            _ => "it gave no answer; if it is in a container, run arcrt-heap in there",
        })
    }

    pub fn ask(&self) -> Result<UnixStream, String> {
        let request = Request::new(RandomState::new().hash_one(()), self.question);
        let socket = request.socket().and_then(|address| UnixListener::bind_addr(&address));
        let socket = socket.and_then(|socket| socket.set_nonblocking(true).map(|()| socket));
        let socket = socket.map_err(|error| self.failure(error))?;
        // A thread has room for one such signal, so a second asker waits for the first to be heard.
        self.wait(|state| Ok((state != State::Asked && state != State::Stopped).then_some(())))?;
        let send = || self.listener.send(request);
        send().map_err(|error| self.failure(error))?;
        let mut repeats = 0..MOST_REPEATS;
        let stream = self.wait(|state| match socket.accept() {
            // Anyone may connect to an abstract socket.
            Ok((stream, _)) => {
                Ok((arcrt_listener::peer_user(&stream) == Some(self.listener.user))
                    .then_some(stream))
            }
            Err(error) if error.kind() != ErrorKind::WouldBlock => Err(error),
            // Two askers saw the room at once, and the kernel dropped our signal.
            Err(_) if state == State::Idle && repeats.next().is_some() => send().map(|()| None),
            Err(_) => Ok(None),
        })?;
        stream.set_read_timeout(Some(POLL)).map_err(|error| self.failure(error))?;
        Ok(stream)
    }

    /// Tries `attempt` for as long as the process is at work.
    fn wait<T>(
        &self,
        mut attempt: impl FnMut(State) -> io::Result<Option<T>>,
    ) -> Result<T, String> {
        let mut last_at_work = Instant::now();
        loop {
            self.interruptions.check()?;
            let state = self.listener.state();
            if let Some(result) = attempt(state).map_err(|error| self.failure(error))? {
                return Ok(result);
            } else if matches!(state, State::Asked | State::Working) {
                last_at_work = Instant::now();
            } else if last_at_work.elapsed() > PATIENCE {
                return Err(self.excuse(state));
            }
            std::thread::sleep(POLL);
        }
    }

    pub fn receive(
        &self,
        stream: impl Read,
        mut keep: impl FnMut(&[u8]) -> Result<(), String>,
    ) -> Result<(), String> {
        let mut stream = BufReader::with_capacity(1 << 18, stream);
        let mut tail = Vec::new();
        loop {
            while self.is_early(stream.fill_buf())? {}
            let bytes = stream.buffer();
            if bytes.is_empty() {
                return tail.ends_with(ENDING).then_some(()).ok_or(self.excuse(State::Gone));
            } else if bytes.contains(&COMPLAINT) {
                let mut rest = Vec::new();
                while self.is_early(stream.read_to_end(&mut rest))? {}
                let reason = rest.rsplit(|&byte| byte == COMPLAINT).next().unwrap_or_default();
                return Err(self.failure(String::from_utf8_lossy(reason)));
            }
            keep(bytes)?;
            tail.extend(&bytes[bytes.len().saturating_sub(ENDING.len())..]);
            tail.drain(..tail.len().saturating_sub(ENDING.len()));
            stream.consume(stream.buffer().len());
        }
    }

    /// Whether a read must be tried again.
    fn is_early<T>(&self, read: io::Result<T>) -> Result<bool, String> {
        self.interruptions.check()?;
        match read {
            Ok(_) => Ok(false),
            Err(error)
                if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) =>
            {
                Ok(true)
            }
            Err(error) => Err(self.failure(error)),
        }
    }
}
