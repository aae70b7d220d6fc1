//! Which loaded file an address belongs to.

use crate::sys::image;
use once_cell::race::OnceBox;
use std::ffi::OsStr;
use std::ops::Range;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

pub struct LoadedFile {
    /// Absent for the program itself.
    pub library: Option<PathBuf>,
    /// What the loader added to the addresses in the file.
    pub bias: usize,
    /// The segment that holds the address asked about.
    segment: Range<usize>,
}

impl LoadedFile {
    /// Where to read it now. The loader's name for a library may be relative to a directory that
    /// the program has since left.
    pub fn file(&self) -> Option<PathBuf> {
        match &self.library {
            None => Some(link_to_program().into()),
            Some(path) if path.is_absolute() => Some(path.clone()),
            Some(_) => file_mapped_at(self.segment.start),
        }
    }
}

/// `self` is the main thread, whose entries go blank if it ends first. It is preferred because
/// valgrind and qemu imitate only that one.
fn link_to_program() -> &'static Path {
    let usual = Path::new("/proc/self/exe");
    if usual.read_link().is_ok() { usual } else { Path::new("/proc/thread-self/exe") }
}

/// It is remembered, since `/proc` is gone after a `chroot`.
pub fn program() -> Option<&'static Path> {
    static PATH: OnceBox<PathBuf> = OnceBox::new();
    PATH.get_or_try_init(|| link_to_program().read_link().map(Box::new)).ok().map(PathBuf::as_path)
}

fn file_mapped_at(address: usize) -> Option<PathBuf> {
    let maps = std::fs::read("/proc/thread-self/maps").ok()?;
    maps.split(|&byte| byte == b'\n').find_map(|line| {
        let (fields, path) = line.split_at(line.iter().position(|&byte| byte == b'/')?);
        let mut bounds = str::from_utf8(fields)
            .ok()?
            .split(['-', ' '])
            .map(|hex| usize::from_str_radix(hex, 16));
        let range = bounds.next()?.ok()?..bounds.next()?.ok()?;
        range.contains(&address).then(|| OsStr::from_bytes(path).into())
    })
}

pub fn containing(address: usize) -> Option<LoadedFile> {
    image::find_map(|image| {
        let segment = image.segments().find(|segment| segment.contains(&address))?;
        let name = image.path.to_bytes();
        let library = (!name.is_empty()).then(|| OsStr::from_bytes(name).into());
        Some(LoadedFile { library, bias: image.bias, segment })
    })
}

/// The library or program that holds the runtime.
pub fn runtime() -> Option<LoadedFile> {
    containing(runtime as fn() -> _ as usize)
}

/// The runtime's code, unless it was linked into a program or into another library. There its
/// frames are told by their names.
pub fn is_in_runtime_library(address: usize) -> bool {
    static CODE: OnceBox<Range<usize>> = OnceBox::new();
    let code = CODE.get_or_init(|| {
        let own = runtime().filter(|image| {
            let name = image.library.as_deref().and_then(|path| path.file_name());
            name.is_some_and(|name| name.as_bytes().starts_with(b"libobjc.so"))
        });
        Box::new(own.map(|image| image.segment).unwrap_or_default())
    });
    code.contains(&address)
}

/// Whether `address` is in the C library, the dynamic linker or the program's entry point, which
/// between them start every thread.
pub fn may_start_threads(address: usize) -> bool {
    /// Enough for the one call that `_start` makes, on either CPU.
    const ENTRY_BYTES: usize = 48;
    static CODE: OnceBox<Vec<Range<usize>>> = OnceBox::new();
    let code = CODE.get_or_init(|| {
        // SAFETY: `getauxval` has no preconditions.
        let entry = unsafe { libc::getauxval(libc::AT_ENTRY) } as usize;
        let mut code = Vec::from_iter(std::iter::once(entry..entry + ENTRY_BYTES));
        image::for_each(|image| {
            let name =
                image.path.to_bytes().rsplit(|&byte| byte == b'/').next().unwrap_or_default();
            if name.starts_with(b"libc.so") || name.starts_with(b"ld-linux") {
                code.extend(image.segments());
            }
        });
        Box::new(code)
    });
    code.iter().any(|range| range.contains(&address))
}
