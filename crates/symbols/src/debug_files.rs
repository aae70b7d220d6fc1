//! Finding debug information that is kept apart from its program, in the places where gdb looks.

use object::read::elf::ElfFile64;
use object::{Endianness, Object, ReadCache};
use std::ffi::OsStr;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

/// Where distributions install debug files.
const SYSTEM_FOLDER: &str = "/usr/lib/debug";

type Elf<'a> = ElfFile64<'a, Endianness, &'a ReadCache<File>>;

/// The folders of a list such as `PATH`, and then the system's.
pub fn folders(list: Option<&OsStr>) -> Vec<PathBuf> {
    let given = list.into_iter().flat_map(std::env::split_paths);
    given.filter_map(|it| std::path::absolute(it).ok()).chain([SYSTEM_FOLDER.into()]).collect()
}

fn inspect<T>(path: &Path, question: impl FnOnce(&Elf) -> Option<T>) -> Option<T> {
    question(&Elf::parse(&ReadCache::new(File::open(path).ok()?)).ok()?)
}

fn build_id(path: &Path) -> Option<Vec<u8>> {
    inspect(path, |elf| Some(elf.build_id().ok()??.to_vec()))
}

fn by_build_id(id: &[u8], folders: &[PathBuf]) -> Option<PathBuf> {
    let hex: String = id.iter().map(|byte| format!("{byte:02x}")).collect();
    let (first, rest) = hex.split_at_checked(2)?;
    let mut paths = folders.iter().map(|it| it.join(format!(".build-id/{first}/{rest}.debug")));
    paths.find(|path| build_id(path).as_deref() == Some(id))
}

/// The debug file of a program or library that was stripped. One from another build is passed
/// over, since its lines would be wrong.
pub fn separate(path: &Path, folders: &[PathBuf]) -> Option<PathBuf> {
    let (id, link) = inspect(path, |elf| {
        let id = elf.build_id().ok().flatten().map(<[u8]>::to_vec);
        let link = elf.gnu_debuglink().ok().flatten();
        let link = link.map(|(name, sum)| (OsStr::from_bytes(name).to_owned(), sum));
        (!elf.has_debug_symbols()).then_some((id, link))
    })?;
    id.and_then(|id| by_build_id(&id, folders)).or_else(|| {
        let ((name, sum), path) = (link?, resolved(path)?);
        let home = path.parent()?;
        let mirrors = folders.iter().map(|it| it.join(home.strip_prefix("/").unwrap_or(home)));
        let places = [home.into(), home.join(".debug")].into_iter().chain(mirrors);
        places.map(|place| place.join(&name)).find(|file| checksum(file) == Some(sum))
    })
}

/// The file into which `dwz` moved what the debug files of one package have in common.
pub fn shared(path: &Path, folders: &[PathBuf]) -> Option<PathBuf> {
    let (name, id) = inspect(path, |elf| {
        let (name, id) = elf.gnu_debugaltlink().ok()??;
        Some((PathBuf::from(OsStr::from_bytes(name)), id.to_vec()))
    })?;
    let within = name.strip_prefix(SYSTEM_FOLDER).ok();
    let moved = folders.iter().filter_map(|folder| Some(folder.join(within?)));
    let mut paths = [resolved(path)?.parent()?.join(&name)].into_iter().chain(moved);
    paths.find(|path| build_id(path).as_ref() == Some(&id)).or_else(|| by_build_id(&id, folders))
}

/// `canonicalize` would call `malloc`, which the search for leaks must not.
fn resolved(path: &Path) -> Option<PathBuf> {
    let file = File::open(path).ok()?;
    std::fs::read_link(format!("/proc/thread-self/fd/{}", file.as_raw_fd())).ok()
}

fn checksum(path: &Path) -> Option<u32> {
    let (mut file, mut sum) = (BufReader::new(File::open(path).ok()?), crc32fast::Hasher::new());
    while let piece @ [_, ..] = file.fill_buf().ok()? {
        let length = piece.len();
        sum.update(piece);
        file.consume(length);
    }
    Some(sum.finalize())
}
