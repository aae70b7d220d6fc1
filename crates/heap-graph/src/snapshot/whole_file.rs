//! A file that appears under its name only once it is complete.

use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, ErrorKind, Read};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

/// Dropping it unfinished leaves whatever had the name before.
pub struct WholeFile {
    pub file: File,
    /// The present name and the final one. Absent for a device or a pipe.
    names: Option<(PathBuf, PathBuf)>,
}

impl WholeFile {
    /// Only its owner may read the file, since it tells as much as a core dump of pointers would.
    pub fn create(path: &Path) -> io::Result<WholeFile> {
        match path.metadata() {
            Ok(old) if !old.is_file() => {
                return Ok(WholeFile {
                    file: File::options().write(true).open(path)?,
                    names: None,
                });
            }
            // A link that the kernel will not follow, such as a stranger's in /tmp, is not ours to.
            Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
            _ => {}
        }
        if is_program(path) {
            return Err(io::Error::new(ErrorKind::AlreadyExists, "it is a program"));
        }
        let target = follow_links(path)?;
        let unique = RandomState::new().hash_one(std::process::id());
        let draft = target.with_file_name(format!(".heapsnapshot-{unique:x}.part"));
        let file = File::options().write(true).create_new(true).mode(0o600).open(&draft)?;
        Ok(WholeFile { file, names: Some((draft, target)) })
    }

    pub fn finish(mut self) -> io::Result<()> {
        if let Some((draft, target)) = &self.names {
            // Some file systems report a full disk no sooner.
            self.file.sync_data()?;
            fs::rename(draft, target)?;
            self.names = None;
        }
        Ok(())
    }
}

impl Drop for WholeFile {
    fn drop(&mut self) {
        if let Some((draft, _)) = &self.names {
            let _ = fs::remove_file(draft);
        }
    }
}

/// Which is what a command names if its FILE was left out.
fn is_program(path: &Path) -> bool {
    let mut start = [0; 4];
    File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && matches!(&start, b"\x7fELF" | [b'#', b'!', ..])
}

/// Unlike `canonicalize`, this allows a file that does not exist yet, and calls no `malloc`.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    const MOST_LINKS: usize = 40;
    let mut path = path.to_path_buf();
    for _ in 0..MOST_LINKS {
        let Ok(next) = path.read_link() else { return Ok(path) };
        path.set_file_name(next);
    }
    Err(io::Error::other("too many levels of symbolic links"))
}
