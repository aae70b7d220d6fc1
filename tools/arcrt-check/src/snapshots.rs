//! `--snapshot FILE`. Each process writes a file with its number in the name, and the program's own
//! then becomes `FILE`.

use arcrt_heap_graph::snapshot::whole_file::WholeFile;
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::os::unix::fs::DirEntryExt;
use std::path::{Path, PathBuf};

pub struct Snapshots {
    path: PathBuf,
    /// A file's name, with `%p` for the number.
    pattern: String,
    earlier: BTreeSet<(u32, u64)>,
}

impl Snapshots {
    /// Tries the path, so that a bad one does not cost a whole run.
    pub fn prepare(path: &Path) -> Result<Self, String> {
        let cannot = |why: String| format!("cannot write {}: {why}", path.display());
        if path == "-" || path.metadata().is_ok_and(|old| !old.is_file()) {
            return Err(cannot("each process needs a file, so it must be an ordinary one".into()));
        }
        let absolute = WholeFile::create(path).and_then(|_| std::path::absolute(path));
        let path = absolute.map_err(|error| cannot(error.to_string()))?;
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let pattern = match name.rsplit_once('.') {
            _ if name.contains("%p") => name.to_string(),
            Some((stem, extension)) => format!("{stem}.%p.{extension}"),
            None => format!("{name}.%p"),
        };
        if path.parent().is_some_and(|folder| folder.to_string_lossy().contains("%p")) {
            return Err(cannot("%p may stand only in the file's own name".into()));
        }
        let snapshots = Self { path, pattern, earlier: BTreeSet::new() };
        Ok(Self { earlier: snapshots.list(), ..snapshots })
    }

    fn path_for(&self, process: impl std::fmt::Display) -> PathBuf {
        self.path.with_file_name(self.pattern.replace("%p", &process.to_string()))
    }

    /// The process whose file has this name.
    fn process_of(&self, name: &str) -> Option<u32> {
        let digits = name.len().checked_sub(self.pattern.replace("%p", "").len())?
            / self.pattern.matches("%p").count();
        let number = name.get(self.pattern.find("%p")?..)?.get(..digits)?;
        number.parse().ok().filter(|_| self.pattern.replace("%p", number) == name)
    }

    pub fn variable(&self) -> (&'static str, OsString) {
        ("ARCRT_CHECK_SNAPSHOT", self.path_for("%p").into())
    }

    /// The process and the inode of each file with such a name.
    fn list(&self) -> BTreeSet<(u32, u64)> {
        let entries = self.path.parent().and_then(|folder| folder.read_dir().ok());
        let entries = entries.into_iter().flatten().flatten();
        entries
            .filter_map(|entry| Some((self.process_of(entry.file_name().to_str()?)?, entry.ino())))
            .collect()
    }

    /// Returns a line that says what was written. Under a script, the only file is the program's.
    pub fn gather(self, program: u32) -> Result<String, String> {
        let mut others: Vec<_> = self.list().difference(&self.earlier).map(|file| file.0).collect();
        let has_own_name = self.path != self.path_for("%p");
        let first = others.iter().position(|&process| process == program || others.len() == 1);
        let mut names = Vec::new();
        if let Some(first) = first.filter(|_| has_own_name) {
            let written = self.path_for(others.remove(first));
            let cannot = |error| format!("cannot rename {}: {error}", written.display());
            std::fs::rename(&written, &self.path).map_err(cannot)?;
            names.push(self.path.display().to_string());
        }
        match others[..] {
            [] if names.is_empty() => {
                return Err("no snapshot was written: that takes a process that uses Objective-C \
                            and ends by exit"
                    .into());
            }
            [] => {}
            [only] => names.push(self.path_for(only).display().to_string()),
            _ => names.push(format!("{} files {}", others.len(), self.path_for("PID").display())),
        }
        Ok(format!("arcrt-check: wrote {}\n", names.join(" and ")))
    }
}
