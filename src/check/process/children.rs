//! Whether the checks can follow into a program that is about to be started. A child without them
//! cannot say so itself.
//!
//! This may run after `vfork`, so it takes no lock and allocates nothing.

use super::next::Strings;
use crate::sys::kernel;
use arcrt_findings::log::Obstacle;
use libc::{Elf64_Ehdr, Elf64_Phdr};
use std::ffi::{CStr, c_int};
use std::io::Write;

pub type PathBuffer = [u8; libc::PATH_MAX as usize];

/// The variables of the new program.
#[derive(Clone, Copy)]
pub struct Environment(Strings);

impl Environment {
    /// # Safety
    /// `variables` must be null, or as `execve` takes them, for as long as the result is used.
    pub unsafe fn new(variables: Strings) -> Self {
        Self(variables)
    }

    fn value(&self, name_and_sign: &str) -> Option<&CStr> {
        let entries = (0..).map_while(|index| {
            // SAFETY: see `new`; the list ends with null.
            unsafe {
                self.0
                    .as_ref()
                    .and_then(|_| self.0.add(index).read().as_ref())
                    .map(|it| CStr::from_ptr(it))
            }
        });
        let mut values = entries.filter(|it| it.to_bytes().starts_with(name_and_sign.as_bytes()));
        values.next().map(|entry| &entry[name_and_sign.len()..])
    }
}

fn can_run(path: &CStr) -> bool {
    // SAFETY: it is a terminated string.
    unsafe { libc::access(path.as_ptr(), libc::X_OK) == 0 }
}

/// The file that `execvp` would run.
pub fn find_on_path<'a>(name: &'a CStr, buffer: &'a mut PathBuffer) -> Option<&'a CStr> {
    if name.to_bytes().contains(&b'/') {
        return Some(name);
    }
    // SAFETY: the result is null or a string, which is not kept.
    let list = unsafe { libc::getenv(c"PATH".as_ptr()).as_ref().map(|it| CStr::from_ptr(it)) };
    for folder in list.unwrap_or(c"/bin:/usr/bin").to_bytes().split(|&byte| byte == b':') {
        let mut rest = &mut buffer[..];
        let parts = [if folder.is_empty() { b"." } else { folder }, b"/", name.to_bytes_with_nul()];
        let fits = parts.into_iter().all(|part| rest.write_all(part).is_ok());
        if fits && CStr::from_bytes_until_nul(buffer).is_ok_and(can_run) {
            return CStr::from_bytes_until_nul(buffer).ok();
        }
    }
    None
}

/// A path for what `execveat` would run.
pub fn path_from<'a>(
    folder: c_int,
    path: &'a CStr,
    buffer: &'a mut PathBuffer,
) -> Option<&'a CStr> {
    if folder == libc::AT_FDCWD || path.to_bytes().starts_with(b"/") {
        return Some(path);
    }
    let mut rest = &mut buffer[..];
    write!(rest, "/proc/thread-self/fd/{folder}{}", if path.is_empty() { "" } else { "/" }).ok()?;
    rest.write_all(path.to_bytes_with_nul()).ok()?;
    CStr::from_bytes_until_nul(buffer).ok()
}

/// `reaches_us` says whether a log with that path would be heard.
pub fn obstacle(
    path: &CStr,
    environment: Environment,
    reaches_us: impl Fn(&CStr) -> bool,
) -> Option<Obstacle> {
    // A shell's search along PATH tries many files that are not there.
    if !can_run(path) {
        return None;
    }
    let names_runtime = |list: &CStr| list.to_bytes().windows(10).any(|part| part == b"libobjc.so");
    let (Some(_), Some(log)) =
        (environment.value("ARCRT_CHECK="), environment.value("ARCRT_CHECK_LOG="))
    else {
        return Some(Obstacle::NoVariables);
    };
    if !reaches_us(log) {
        Some(Obstacle::NoLog)
    } else if changes_identity(path) {
        Some(Obstacle::SetId)
    } else if !environment.value("LD_PRELOAD=").is_some_and(names_runtime) {
        Some(Obstacle::NoPreload)
    } else {
        is_static(path).then_some(Obstacle::Static)
    }
}

fn changes_identity(path: &CStr) -> bool {
    // SAFETY: zero is a valid `stat`, the path is terminated, and the other calls have no preconditions.
    unsafe {
        let mut file: libc::stat = std::mem::zeroed();
        libc::stat(path.as_ptr(), &mut file);
        file.st_mode & libc::S_ISUID != 0 && file.st_uid != libc::getuid()
            || file.st_mode & libc::S_ISGID != 0 && file.st_gid != libc::getgid()
    }
}

/// Such a program names no dynamic linker, so nothing is preloaded into it.
fn is_static(path: &CStr) -> bool {
    #[repr(C)]
    struct Beginning {
        file: Elf64_Ehdr,
        segments: [Elf64_Phdr; 8],
    }
    let flags = (libc::O_RDONLY | libc::O_CLOEXEC | libc::O_NONBLOCK) as usize;
    // SAFETY: any bytes are valid headers, the path is terminated, and the descriptor is our own.
    let Beginning { file, segments } = unsafe {
        let mut beginning: Beginning = std::mem::zeroed();
        let arguments = [libc::AT_FDCWD as usize, path.as_ptr().expose_provenance(), flags];
        if let Ok(file) = kernel::call(libc::SYS_openat, &arguments) {
            let arguments =
                [file, (&raw mut beginning).expose_provenance(), size_of::<Beginning>()];
            let _ = kernel::call(libc::SYS_read, &arguments);
            let _ = kernel::call(libc::SYS_close, &[file]);
        }
        beginning
    };
    // The linker's name comes before every segment that is loaded. The linker itself names none.
    let mut kinds = segments.iter().map(|segment| segment.p_type);
    let is_linker = path.to_bytes().windows(8).any(|part| part == b"ld-linux");
    file.e_ident.starts_with(b"\x7fELF\x02")
        && file.e_phoff as usize == size_of::<Elf64_Ehdr>()
        && kinds.find(|kind| [libc::PT_INTERP, libc::PT_LOAD].contains(kind)) == Some(libc::PT_LOAD)
        && !is_linker
}
