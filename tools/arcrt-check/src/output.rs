//! The files that a run's reports go to. Each path is tried first, so that a bad one does not cost
//! a whole run, but a file keeps what it holds until there is a report to replace that.

use std::fmt::Display;
use std::fs::{self, File, Metadata};
use std::io::{self, Read, Write};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::fs::{FileExt, FileTypeExt, MetadataExt};
use std::path::{Path, PathBuf};

/// The files that options have named. Those that did not exist are made, since only files can be
/// compared, and are removed again when this is dropped.
pub struct Named {
    /// Standard output and error. They are taken first, since a file would get the number of a closed one.
    streams: Vec<File>,
    files: Vec<Metadata>,
    made: Vec<PathBuf>,
    has_standard_output: bool,
}

pub struct Output<'a> {
    path: &'a Path,
    /// Absent for an ordinary file, which is opened when it is filled.
    stream: Option<File>,
}

impl Named {
    pub fn new() -> Self {
        let streams = [duplicate(io::stdout().as_fd()), duplicate(io::stderr().as_fd())];
        let streams = streams.into_iter().flatten().collect();
        Self { streams, files: Vec::new(), made: Vec::new(), has_standard_output: false }
    }

    pub fn input(&mut self, path: &Path) {
        self.files.extend(path.metadata());
    }

    /// Spares a program, which is what `--json ./program argument` names.
    pub fn output<'a>(&mut self, path: &'a Path) -> Result<Output<'a>, String> {
        let stream = self.try_path(path).map_err(|error| cannot_write(path, error))?;
        Ok(Output { path, stream })
    }

    fn try_path(&mut self, path: &Path) -> io::Result<Option<File>> {
        let taken = || io::Error::other("another option names the same file");
        let file = if path == "-" {
            if std::mem::replace(&mut self.has_standard_output, true) {
                return Err(taken());
            }
            duplicate(io::stdout().as_fd())?
        } else {
            self.open(path)?
        };
        let metadata = file.metadata()?;
        // Such as /dev/null, which takes any number of reports.
        if !metadata.file_type().is_char_device() {
            if self.files.iter().any(|other| is_same(other, &metadata)) {
                return Err(taken());
            }
            self.files.push(metadata.clone());
        }
        // The report follows what the program has written there.
        for stream in self.streams.iter() {
            if is_same(&stream.metadata()?, &metadata) {
                return stream.try_clone().map(Some);
            }
        }
        Ok((!metadata.is_file()).then_some(file))
    }

    fn open(&mut self, path: &Path) -> io::Result<File> {
        if path.is_file() && is_program(path) {
            return Err(io::Error::other("it is a program; the option's FILE may be missing"));
        }
        let is_new = !path.exists();
        let file = File::options().write(true).create(true).truncate(false).open(path)?;
        if is_new {
            self.made.push(path.canonicalize()?);
        }
        Ok(file)
    }
}

impl Drop for Named {
    fn drop(&mut self) {
        for path in &self.made {
            let _ = fs::remove_file(path);
        }
    }
}

impl Output<'_> {
    pub fn path(&self) -> &Path {
        self.path
    }

    pub fn replaces_something(&self) -> bool {
        self.stream.is_none() && self.path.metadata().is_ok_and(|old| old.len() > 0)
    }

    pub fn fill(self, text: &str) -> Result<(), String> {
        let written = match self.stream {
            Some(mut stream) => stream.write_all(text.as_bytes()),
            None => overwrite(self.path, text.as_bytes()),
        };
        written.map_err(|error| cannot_write(self.path, error))
    }
}

/// In place, which keeps the file's owner and links. The part that makes it longer is written
/// first, so that a full disk leaves the old contents.
fn overwrite(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let file = File::options().write(true).create(true).truncate(false).open(path)?;
    let old_length = file.metadata()?.len();
    let (head, tail) = bytes.split_at(bytes.len().min(old_length as usize));
    if let Err(error) = file.write_all_at(tail, old_length) {
        file.set_len(old_length)?;
        return Err(error);
    }
    file.write_all_at(head, 0)?;
    file.set_len(bytes.len() as u64)
}

fn duplicate(stream: BorrowedFd) -> io::Result<File> {
    stream.try_clone_to_owned().map(File::from)
}

fn is_same(a: &Metadata, b: &Metadata) -> bool {
    (a.dev(), a.ino()) == (b.dev(), b.ino())
}

fn is_program(path: &Path) -> bool {
    let mut start = [0; 4];
    File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && matches!(&start, b"\x7fELF" | [b'#', b'!', ..])
}

fn cannot_write(path: &Path, error: impl Display) -> String {
    format!("cannot write {}: {error}", path.display())
}
