//! The kernel's list of this process's mappings.

use std::ffi::OsStr;
use std::ops::Range;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

pub struct Mapping {
    pub range: Range<usize>,
    pub is_readable: bool,
    /// A file's path, a word such as `[stack]`, or nothing.
    pub name: PathBuf,
}

/// Absent without `/proc`.
pub fn read() -> Option<Vec<Mapping>> {
    let list = std::fs::read("/proc/thread-self/maps").ok()?;
    Some(list.split(|&byte| byte == b'\n').filter_map(parse).collect())
}

/// A line is `start-end permissions offset device inode name`.
fn parse(line: &[u8]) -> Option<Mapping> {
    let mut fields = line.splitn(6, |&byte| byte == b' ');
    let (start, end) = str::from_utf8(fields.next()?).ok()?.split_once('-')?;
    Some(Mapping {
        range: usize::from_str_radix(start, 16).ok()?..usize::from_str_radix(end, 16).ok()?,
        is_readable: fields.next()?.starts_with(b"r"),
        name: OsStr::from_bytes(fields.nth(3).unwrap_or_default().trim_ascii_start()).into(),
    })
}
