//! The files that a run's reports go to. They are made first, so that a bad path does not cost a
//! whole run.

use std::fmt::Display;
use std::fs::{File, Metadata};
use std::io::{Read, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

pub struct Output<'a> {
    path: &'a Path,
    file: File,
}

impl<'a> Output<'a> {
    /// Spares a program, which is what `--json ./program argument` names, and the files that
    /// `others` name.
    pub fn create(path: &'a Path, others: &[&Path]) -> Result<Self, String> {
        let file = if path == "-" {
            std::io::stdout().as_fd().try_clone_to_owned().map(File::from)
        } else {
            if let Some(old) = path.metadata().ok().filter(Metadata::is_file) {
                let mut others = others.iter().filter_map(|other| other.metadata().ok());
                if others.any(|other| (other.dev(), other.ino()) == (old.dev(), old.ino())) {
                    return Err(cannot_write(path, "another option names the same file"));
                }
                if is_program(path) {
                    return Err(cannot_write(
                        path,
                        "it is a program; the option's FILE may be missing",
                    ));
                }
            }
            File::create(path)
        };
        file.map(|file| Self { path, file }).map_err(|error| cannot_write(path, error))
    }

    pub fn fill(mut self, text: &str) -> Result<(), String> {
        self.file.write_all(text.as_bytes()).map_err(|error| cannot_write(self.path, error))
    }
}

fn is_program(path: &Path) -> bool {
    let mut start = [0; 4];
    File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && matches!(&start, b"\x7fELF" | [b'#', b'!', ..])
}

fn cannot_write(path: &Path, error: impl Display) -> String {
    format!("cannot write {}: {error}", path.display())
}
