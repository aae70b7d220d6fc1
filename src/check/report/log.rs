//! Delivering records: to the file that `ARCRT_CHECK_LOG` names, or under `arcrt-check` to the
//! spool beside it. A record is one write to a file opened for appending, so records stay whole
//! when several processes share it, and survive a crash.

use crate::check::process::children::{self, Environment};
use crate::check::process::{images, stderr};
use crate::sys::options::Variable;
use arcrt_findings::log::{FORMAT_VERSION, Line, Record, command_line};
use arcrt_findings::spool::{Share, Spool};
use once_cell::race::OnceBox;
use std::ffi::{CStr, OsStr};
use std::fs::File;
use std::io::{self, Write};
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::time::SystemTime;

struct Log {
    /// Absolute, since the program may change its directory.
    path: PathBuf,
    /// Present under `arcrt-check`.
    spool: Option<Spool<'static>>,
    command: String,
    started: u64,
}

static LOG: OnceBox<Log> = OnceBox::new();
/// Relaxed: it guards no other data.
static FAILED: AtomicBool = AtomicBool::new(false);
/// The process that has said that it is checked. Relaxed: likewise.
static ANNOUNCED: AtomicU32 = AtomicU32::new(0);

pub(super) fn open() {
    let text = Variable::CheckLog.text().map_or(&[][..], |text| text.to_bytes());
    let Ok(path) = std::path::absolute(OsStr::from_bytes(text)) else { return };
    let spool = map(&Spool::beside(&path));
    let command = spool
        .map(|_| command_line(&std::fs::read("/proc/self/cmdline").unwrap_or_default()))
        .unwrap_or_default();
    // In microseconds, so that a reader that keeps numbers as doubles loses no digit.
    let started = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_micros() as u64;
    LOG.get_or_init(|| Box::new(Log { path, spool, command, started }));
}

fn map(path: &Path) -> Option<Spool<'static>> {
    let file = File::options().read(true).write(true).open(path).ok()?;
    file.metadata().ok().filter(|it| it.len() == Spool::BYTES as u64)?;
    let (anywhere, access) = (std::ptr::null_mut(), libc::PROT_READ | libc::PROT_WRITE);
    // SAFETY: the mapping is new, aligned, as long as the file, and never unmapped. Others change
    // it, which atomics allow.
    unsafe {
        let memory =
            libc::mmap(anywhere, Spool::BYTES, access, libc::MAP_SHARED, file.as_raw_fd(), 0);
        let words = (memory != libc::MAP_FAILED).then_some(memory.cast())?;
        Spool::new(std::slice::from_raw_parts(words, Spool::WORDS))
    }
}

/// Present if this process runs under `arcrt-check`.
pub(super) fn spool() -> Option<Spool<'static>> {
    LOG.get()?.spool
}

pub fn is_heard() -> bool {
    spool().is_some()
}

/// Whether a program that this process starts now would be heard, if it took `path` for its log.
fn can_be_opened_as(path: &CStr) -> bool {
    LOG.get().is_some_and(|log| log.path.as_os_str().as_bytes() == path.to_bytes())
        // SAFETY: it is a terminated string.
        && unsafe { libc::access(path.as_ptr(), libc::W_OK) } == 0
}

/// The spool, if our standard error is also that of `arcrt-check`.
pub(super) fn spool_with_our_stderr() -> Option<Spool<'static>> {
    let stream = stderr::identity().filter(|_| stderr::is_meant())?;
    spool().filter(|spool| spool.is_own_stderr(stream))
}

/// Says that this process is checked. A forked child does so only with its first record, since
/// most go on to run another program.
pub fn announce() {
    let pid = std::process::id();
    if let Some(log) = LOG.get().filter(|_| ANNOUNCED.swap(pid, Relaxed) != pid) {
        log.append(Record::Start { command: log.command.as_str().into() });
    }
}

pub fn append(record: Record) {
    announce();
    LOG.get().into_iter().zip([record]).for_each(|(log, record)| log.append(record));
}

pub fn refusal(reason: &str) {
    if let Some(log) = LOG.get() {
        log.append(Record::Refused { command: log.command.as_str().into(), reason: reason.into() });
    }
}

/// Tells `arcrt-check` if the checks cannot follow into the program at `path`. It may run after
/// `vfork`, when nothing may be allocated.
pub fn note_child(path: &CStr, environment: Environment) {
    let Some(log) = LOG.get() else { return };
    let Some(obstacle) = children::obstacle(path, environment, can_be_opened_as) else { return };
    let child = path.to_str().unwrap_or("a program whose name is not UTF-8").into();
    let record = Record::OutOfReach { child, obstacle };
    let mut buffer = io::Cursor::new([0; 2048]);
    if write_line(&mut buffer, &log.line(None, record)).is_ok() {
        let _ = log.deliver(&buffer.get_ref()[..buffer.position() as usize]);
    }
}

/// Whether the reader of the log will miss something.
pub(super) fn has_failed() -> bool {
    FAILED.load(Relaxed)
}

fn write_line(mut out: impl Write, line: &Line) -> io::Result<()> {
    serde_json::to_writer(&mut out as &mut dyn Write, line)?;
    out.write_all(b"\n")
}

impl Log {
    fn line<'a>(&self, program: Option<&'a Path>, record: Record<'a>) -> Line<'a> {
        let (pid, program) = (std::process::id(), program.map(Path::to_string_lossy));
        Line { version: FORMAT_VERSION, pid, program, started: self.started, record }
    }

    fn append(&self, record: Record) {
        let is_for_everyone =
            matches!(record, Record::Finding { .. } | Record::Count { .. } | Record::Census { .. });
        let is_vital =
            matches!(record, Record::Finding { .. } | Record::Census { .. } | Record::Lost { .. });
        if self.spool.is_none() && !is_for_everyone {
            FAILED.fetch_or(is_vital, Relaxed);
            return;
        }
        let mut bytes = Vec::new();
        let written = write_line(&mut bytes, &self.line(images::program(), record));
        if let Err(error) = written.and_then(|()| self.deliver(&bytes))
            && is_vital
        {
            self.spool.inspect(|spool| spool.count_dropped());
            if !FAILED.swap(true, Relaxed) {
                super::print(format_args!(
                    "cannot add to the log of findings, {}: {error}",
                    self.path.display()
                ));
            }
        }
    }

    /// Half of the spool is kept for the processes that cannot open the log.
    fn deliver(&self, line: &[u8]) -> io::Result<()> {
        let spooled = |share| self.spool.is_some_and(|spool| spool.append(line, share));
        if spooled(Share::Half) {
            return Ok(());
        }
        // Opened each time, since the program may close descriptors that it does not know.
        let file = File::options().append(true).create(self.spool.is_none()).open(&self.path);
        let written = file.and_then(|mut file| file.write_all(line));
        written.or_else(|error| if spooled(Share::All) { Ok(()) } else { Err(error) })
    }
}
