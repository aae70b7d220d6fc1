//! Opening snapshots.

use crate::progress::Progress;
use arcrt_heap_graph::snapshot::{self, ReadError, Snapshot};
use std::fs::File;
use std::path::{Path, PathBuf};
use std::thread;

pub fn one(path: PathBuf, progress: &Progress) -> Result<Snapshot, String> {
    progress.stage("Reading", length(&path));
    read(&path, progress).inspect(|_| progress.stage("Searching", None))
}

pub fn two(old: &Path, new: &Path, progress: &Progress) -> Result<[Snapshot; 2], String> {
    progress.stage("Reading", length(old).zip(length(new)).map(|(old, new)| old + new));
    let (old, new) = thread::scope(|scope| {
        let old = scope.spawn(|| read(old, progress));
        let new = read(new, progress);
        (old.join().expect("reading does not panic"), new)
    });
    progress.stage("Comparing", None);
    Ok([old?, new?])
}

fn length(path: &Path) -> Option<u64> {
    Some(path.metadata().ok()?.len())
}

fn read(path: &Path, progress: &Progress) -> Result<Snapshot, String> {
    let file = File::open(path).map_err(ReadError::Io);
    file.and_then(|file| snapshot::read(progress.counting(file)))
        .map_err(|error| format!("cannot read {}: {error}", path.display()))
}
