//! Which loaded file an address belongs to.

use crate::sys::image::{self, Image};
use crate::sys::{arch, maps};
use once_cell::race::OnceBox;
use std::ffi::OsStr;
use std::ops::Range;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

#[derive(PartialEq)]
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
    let mapping = maps::read()?.into_iter().find(|mapping| mapping.range.contains(&address))?;
    Some(mapping.name).filter(|path| path.is_absolute())
}

pub fn containing(address: usize) -> Option<LoadedFile> {
    image::with_containing(address, |image| {
        let segment = image.segments().find(|segment| segment.contains(&address))?;
        let name = image.path.to_bytes();
        let library = (!name.is_empty()).then(|| OsStr::from_bytes(name).into());
        Some(LoadedFile { library, bias: image.bias, segment })
    })
}

/// Whether its file's name begins with `name`.
pub fn is_named(image: &Image, name: &str) -> bool {
    let file = Path::new(OsStr::from_bytes(image.path.to_bytes())).file_name();
    file.is_some_and(|file| file.as_bytes().starts_with(name.as_bytes()))
}

/// The images that the process started with. Only the first call, which must come before any `dlopen`,
/// takes the dynamic linker's lock. A child may have inherited that taken.
pub fn originals() -> impl Iterator<Item = &'static Image<'static>> {
    static IMAGES: OnceBox<Vec<Image>> = OnceBox::new();
    let list = || {
        let mut images = Vec::new();
        // SAFETY: they are never unloaded.
        image::for_each(|it| images.push(unsafe { std::mem::transmute::<Image, Image>(*it) }));
        Box::new(images)
    };
    IMAGES.get_or_init(list).iter()
}

/// As [`image::find_map`], which it needs only if the originals have no answer.
pub fn find_map<T>(visit: impl Fn(&Image) -> Option<T>) -> Option<T> {
    originals().find_map(&visit).or_else(|| image::find_map(visit))
}

fn extent_of(is_it: impl Fn(&Image) -> bool) -> Box<Range<usize>> {
    Box::new(originals().find(|it| is_it(it)).map(|image| image.extent()).unwrap_or_default())
}

/// The unit tests are linked with it, and stand for a program.
pub fn is_in_runtime_library(address: usize) -> bool {
    static CODE: OnceBox<Range<usize>> = OnceBox::new();
    let own = || extent_of(|it| it.contains((&raw const CODE).addr()));
    !cfg!(test) && CODE.get_or_init(own).contains(&address)
}

pub fn is_in_dynamic_linker(address: usize) -> bool {
    static CODE: OnceBox<Range<usize>> = OnceBox::new();
    CODE.get_or_init(|| extent_of(|it| is_named(it, "ld-linux"))).contains(&address)
}

pub fn is_in_c_library(address: usize) -> bool {
    static CODE: OnceBox<Range<usize>> = OnceBox::new();
    CODE.get_or_init(|| extent_of(|it| is_named(it, "libc.so"))).contains(&address)
}

/// Whether an image other than the runtime and the C library imports or exports one of the symbols.
pub fn program_mentions(names: &[&str]) -> bool {
    let mentions = |image: &Image| {
        let start = image.extent().start;
        let is_programs = !is_in_c_library(start) && !is_in_runtime_library(start);
        (is_programs && names.iter().any(|name| image.mentions(name))).then_some(())
    };
    image::find_map(mentions).is_some()
}

/// Where the runtime's thread-local variables are, counted from the thread pointer. The first call
/// must be on a thread that the dynamic linker has set up.
pub fn own_thread_storage() -> Range<usize> {
    static PLACE: OnceBox<Range<usize>> = OnceBox::new();
    let find = || {
        let own = image::find_map(|it| {
            it.contains((&raw const PLACE).addr()).then(|| it.thread_storage())
        });
        let (own, pointer) = (own.unwrap_or_default(), arch::thread_pointer());
        Box::new(own.start.wrapping_sub(pointer)..own.end.wrapping_sub(pointer))
    };
    PLACE.get_or_init(find).clone()
}

/// Whether `address` is in the C library, the dynamic linker or the program's entry point, which
/// between them start every thread.
pub fn may_start_threads(address: usize) -> bool {
    /// Enough for the one call that `_start` makes, on either CPU.
    const ENTRY_BYTES: usize = 48;
    // SAFETY: `getauxval` has no preconditions.
    let entry = unsafe { libc::getauxval(libc::AT_ENTRY) } as usize;
    address.wrapping_sub(entry) < ENTRY_BYTES
        || is_in_c_library(address)
        || is_in_dynamic_linker(address)
}
