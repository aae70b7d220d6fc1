//! The temporary folder through which a run's processes report.

use arcrt_findings::run::{LogReader, Run, Unchecked};
use arcrt_findings::spool::{Contents, Spool};
use std::fs::{self, File, Permissions};
use std::hash::{BuildHasher, RandomState};
use std::io;
use std::os::fd::{AsFd, AsRawFd};
use std::os::unix::fs::{FileExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use tempfile::TempDir;

pub struct Folder {
    folder: TempDir,
    pub log: PathBuf,
}

impl Folder {
    /// A child may run as another user, so anyone may write to the files who knows their names.
    /// The folder cannot be listed, and only the run's environment holds the names.
    pub fn create() -> io::Result<Self> {
        let stderr = io::stderr().as_fd().try_clone_to_owned().map(File::from);
        let stderr = stderr.and_then(|file| file.metadata()).map(|it| (it.dev(), it.ino()));
        let folder = tempfile::Builder::new().prefix("arcrt-check.").tempdir_in(parent())?;
        let log = folder.path().join(format!("{:016x}", RandomState::new().hash_one(0)));
        let create = |path: &Path| {
            let file = File::create(path)?;
            file.set_permissions(Permissions::from_mode(0o666)).map(|()| file)
        };
        create(&log)?;
        let spool = create(&Spool::beside(&log))?;
        // Its room is taken now, since a full disk would otherwise kill whoever first used a page.
        // SAFETY: the call takes no pointers.
        match unsafe { libc::posix_fallocate(spool.as_raw_fd(), 0, Spool::BYTES as libc::off_t) } {
            0 => spool.write_all_at(&Spool::header(stderr.unwrap_or_default()), 0)?,
            error => return Err(io::Error::from_raw_os_error(error)),
        }
        fs::set_permissions(folder.path(), Permissions::from_mode(0o711))?;
        Ok(Self { folder, log })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// Tells the processes that are left that nobody is listening, and reads what was logged.
    pub fn close(&self, survivors: &[u32]) -> io::Result<Run> {
        let file = File::options().read(true).write(true).open(Spool::beside(&self.log))?;
        file.write_all_at(&[1], Spool::CLOSED_OFFSET)?;
        let mut spool = vec![0; Spool::HEADER];
        file.read_exact_at(&mut spool, 0)?;
        spool.resize(Spool::length(&spool).ok_or(io::ErrorKind::InvalidData)?, 0);
        file.read_exact_at(&mut spool[Spool::HEADER..], Spool::HEADER as u64)?;
        let Contents { lines, dropped, unfinished } =
            Spool::contents(&spool).ok_or(io::ErrorKind::InvalidData)?;
        let mut reader = LogReader::default();
        reader.read(lines);
        reader.read(&fs::read(&self.log)?);
        let mut run = reader.finish();
        let reason = "a process could not write to the log, and the memory kept for that was full";
        run.losses.extend((0..dropped).map(|_| reason.into()));
        let reason = "a process ended while one of its threads was making a report";
        run.losses.extend((0..unfinished).map(|_| reason.into()));
        let reason = "it was still running when the program ended";
        let commands = survivors.iter().filter_map(|&pid| command_of(pid, &run));
        let left: Vec<_> =
            commands.map(|command| Unchecked { command, reason: reason.into() }).collect();
        run.out_of_reach.extend(left);
        Ok(run)
    }
}

/// A program that gives up root must still be able to reach the folder when it starts another.
fn parent() -> PathBuf {
    let is_open = |folder: &Path| folder.metadata().is_ok_and(|it| it.mode() & libc::S_IXOTH != 0);
    let usual = std::env::temp_dir();
    let is_private = usual.canonicalize().is_ok_and(|path| !path.ancestors().all(is_open));
    // SAFETY: neither call has preconditions.
    let may_move =
        unsafe { libc::geteuid() == 0 && libc::access(c"/tmp".as_ptr(), libc::W_OK) == 0 };
    if is_private && may_move { "/tmp".into() } else { usual }
}

/// Absent for one that has ended but was not waited for, which has no command line.
fn command_of(pid: u32, run: &Run) -> Option<String> {
    let line = fs::read(format!("/proc/{pid}/cmdline")).ok().filter(|line| !line.is_empty())?;
    let known = run.processes.iter().rfind(|process| process.pid == pid && process.is_unfinished);
    Some(known.map_or_else(|| arcrt_findings::log::command_line(&line), |it| it.command.clone()))
}
