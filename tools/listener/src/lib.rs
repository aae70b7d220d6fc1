//! Finding the thread that answers for a process, through `/proc`, which disturbs nobody.

mod peer;
mod queue;

pub use peer::peer_user;

use arcrt_heap_graph::snapshot::request::{Request, SIGNAL, THREAD_NAME};
use std::fs;
use std::time::Duration;

/// A `status` file.
struct Status(String);

impl Status {
    fn of(pid: i32, thread: i32) -> Option<Status> {
        let bytes = fs::read(format!("/proc/{pid}/task/{thread}/status")).ok()?;
        Some(Status(String::from_utf8_lossy(&bytes).into()))
    }

    fn field(&self, name: &str) -> &str {
        let value = self.0.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(':'));
        value.unwrap_or_default().trim()
    }

    fn has(&self, signal: i32, set: &str) -> bool {
        u64::from_str_radix(self.field(set), 16).is_ok_and(|set| set & 1 << (signal - 1) != 0)
    }
}

fn numbers_in(folder: &str) -> impl Iterator<Item = i32> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok())
}

#[derive(Clone, Copy, PartialEq)]
pub enum State {
    Idle,
    /// It has a request that it has not taken up.
    Asked,
    Working,
    Stopped,
    Gone,
}

pub struct Listener {
    pub pid: i32,
    pub thread: i32,
    pub user: u32,
}

impl Listener {
    /// `arcrt-check`'s own number will do, since that is the one which a shell's `$!` gives.
    pub fn find(pid: i32) -> Result<Listener, String> {
        // A process that has only just started gets half a second to load.
        for _ in 0..10 {
            let status = Status::of(pid, pid).ok_or(format!("there is no process {pid}"))?;
            let is_wrapper = status.field("Name") == "arcrt-check";
            let candidates = if is_wrapper { descendants(pid) } else { vec![pid] };
            let mut found: Vec<_> = candidates.into_iter().filter_map(Listener::of).collect();
            if found.len() > 1 {
                let pids = Vec::from_iter(found.iter().map(|found| found.pid.to_string()));
                let pids = pids.join(", ");
                return Err(format!(
                    "arcrt-check ({pid}) runs several processes; name one of {pids}"
                ));
            } else if let Some(listener) = found.pop() {
                return Ok(listener);
            } else if status.field("State").starts_with('Z') {
                return Err(format!("process {pid} has ended"));
            }
            std::thread::sleep(Duration::from_millis(50));
        }
        Err(format!(
            "process {pid} is not listening; start it with `arcrt-check --listen -- PROGRAM`, with \
             `--checks heap`, or with ARCRT_CHECK=heap"
        ))
    }

    pub fn of(pid: i32) -> Option<Listener> {
        numbers_in(&format!("/proc/{pid}/task")).find_map(|thread| {
            let status = Status::of(pid, thread)?;
            let pid = status.field("Tgid").parse().ok()?;
            let user = status.field("Uid").split_whitespace().nth(1)?.parse().ok()?;
            // A main thread with the name is the copy that is writing a snapshot, or a namesake.
            let is_listener =
                status.field("Name").as_bytes() == THREAD_NAME.to_bytes() && thread != pid;
            is_listener.then_some(Listener { pid, thread, user })
        })
    }

    pub fn send(&self, request: Request) -> std::io::Result<()> {
        queue::send(self.pid, self.thread, request)
    }

    /// Whether the process neither handles, ignores nor waits for `signal`.
    pub fn leaves_to_default(&self, signal: i32) -> bool {
        let sets = ["SigCgt", "SigIgn", "SigBlk"];
        Status::of(self.pid, self.pid).is_some_and(|it| !sets.iter().any(|set| it.has(signal, set)))
    }

    pub fn state(&self) -> State {
        match Status::of(self.pid, self.thread) {
            None => State::Gone,
            Some(status) if status.field("State").starts_with(['T', 't']) => State::Stopped,
            Some(status) if status.has(SIGNAL, "SigPnd") => State::Asked,
            // The kernel unblocks a signal for as long as a thread waits for it.
            Some(status) if status.has(SIGNAL, "SigBlk") => State::Working,
            Some(_) => State::Idle,
        }
    }
}

/// With `ancestor` itself, which comes first.
pub fn descendants(ancestor: i32) -> Vec<i32> {
    let parent = |pid| Some((pid, Status::of(pid, pid)?.field("PPid").parse().ok()?));
    let mut others: Vec<(i32, i32)> = numbers_in("/proc").filter_map(parent).collect();
    let (mut family, mut done) = (vec![ancestor], 0);
    while let Some(&member) = family.get(done) {
        family.extend(others.extract_if(.., |(_, parent)| *parent == member).map(|(pid, _)| pid));
        done += 1;
    }
    family
}
