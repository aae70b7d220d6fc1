//! Starting the program again with the checked build preloaded. That must be there from the first
//! `malloc`, so it cannot be loaded later.

use crate::language::exceptions::unwinder;
use crate::sys::image;
use crate::sys::options::Variable;
use crate::sys::report::report;
use once_cell::race::OnceBox;
use std::convert::Infallible;
use std::ffi::{CStr, CString, OsStr, OsString, c_char};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

/// Where the checked build is, from the plain one's folder.
const FOLDERS: [&str; 2] = ["checked", "arcrt/checked"];
const FILE_NAME: &str = "libobjc.so.4.6";

/// Why the restart has failed.
static OBSTACLE: OnceBox<String> = OnceBox::new();

/// For the library's constructor. A process that cannot be restarted may never use Objective-C.
pub fn once_loaded(_start: fn()) {
    if Variable::Check.is_on() {
        OBSTACLE.get_or_init(|| Box::new(restart()));
    }
}

/// Returns only if the checks are not asked for.
pub fn start() {
    if Variable::Check.is_on() {
        report!("ARCRT_CHECK is set, but {}", OBSTACLE.get_or_init(|| Box::new(restart())));
        // SAFETY: `_exit` has no preconditions. The program's exit handlers could not work.
        unsafe { libc::_exit(1) }
    }
}

fn path_of_image_at(address: usize) -> PathBuf {
    let path = |it: &image::Image| {
        it.contains(address).then(|| OsStr::from_bytes(it.path.to_bytes()).into())
    };
    image::find_map(path).unwrap_or_default()
}

fn name_begins(path: &Path, start: &str) -> bool {
    path.file_name().is_some_and(|name| name.as_bytes().starts_with(start.as_bytes()))
}

/// Whether `main` is yet to begin. The dynamic linker is then the outermost caller.
fn is_starting() -> bool {
    let mut outermost = 0;
    unwinder::walk_stack(&mut |frame| {
        outermost = Some(frame.call_address()).filter(|&it| it != usize::MAX).unwrap_or(outermost);
        true
    });
    name_begins(&path_of_image_at(outermost), "ld-linux")
}

/// Returns why it could not, and what to do.
fn restart() -> String {
    let own = path_of_image_at(restart as fn() -> _ as usize);
    if !name_begins(&own, "libobjc.so") {
        return "the checks need the shared runtime, and this one is linked statically. Link with \
                libobjc.so to check the program"
            .into();
    }
    if !is_starting() {
        return format!(
            "the runtime came by dlopen, too late for the checks. Run the program under arcrt-check, \
             and open the runtime as {FILE_NAME}, with no folder"
        );
    }
    let own = own.canonicalize().unwrap_or(own);
    let candidates = FOLDERS.map(|folder| own.with_file_name(folder).join(FILE_NAME));
    let Some(checked) = candidates.iter().find(|path| path.exists()) else {
        return format!("there is no {}. Install arcrt's checked build", candidates[0].display());
    };
    let is_separator = |byte: &u8| b" :".contains(byte);
    let inherited = std::env::var_os("LD_PRELOAD").unwrap_or_default();
    let entries =
        inherited.as_bytes().split(is_separator).map(|it| Path::new(OsStr::from_bytes(it)));
    if checked.as_os_str().as_bytes().iter().any(is_separator)
        || entries.clone().any(|it| it == checked)
    {
        return format!(
            "{} cannot be preloaded. Run the program under arcrt-check",
            checked.display()
        );
    }
    let mut list = OsString::from(checked);
    for other in entries.filter(|it| !it.as_os_str().is_empty() && !name_begins(it, "libobjc.so")) {
        list.extend([OsStr::new(":"), other.as_os_str()]);
    }
    let Err(error) = execute_again(&list);
    format!("the program cannot be started again: {error}. Run it under arcrt-check")
}

/// As the kernel ran it, which for a script is its interpreter.
/// `Command` would reset the action for `SIGPIPE`.
fn execute_again(preloads: &OsStr) -> io::Result<Infallible> {
    let (line, program) = (std::fs::read("/proc/self/cmdline")?, std::env::current_exe()?);
    // SAFETY: the kernel gives every process this string.
    let given = unsafe {
        CStr::from_ptr(std::ptr::with_exposed_provenance(libc::getauxval(libc::AT_EXECFN) as usize))
    };
    // A process is named after the path that it was started by, which may be a link.
    let given = Path::new(".").join(OsStr::from_bytes(given.to_bytes()));
    let is_same = given.canonicalize().is_ok_and(|it| it == program);
    let path = CString::new(if is_same { given } else { program }.as_os_str().as_bytes())?;
    let mut variables = [b"LD_PRELOAD=", preloads.as_bytes(), b"\0"].concat();
    for (name, value) in std::env::vars_os().filter(|(name, _)| name != "LD_PRELOAD") {
        variables.extend([name.as_bytes(), b"=", value.as_bytes(), b"\0"].concat());
    }
    let array = |strings: &[u8]| -> Vec<*const c_char> {
        strings
            .split_inclusive(|&byte| byte == 0)
            .map(|it| it.as_ptr().cast())
            .chain([std::ptr::null()])
            .collect()
    };
    // SAFETY: each string is terminated, and each array ends with null.
    unsafe { libc::execve(path.as_ptr(), array(&line).as_ptr(), array(&variables).as_ptr()) };
    Err(io::Error::last_os_error())
}
