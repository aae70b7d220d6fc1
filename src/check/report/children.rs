//! Noticing a child to which the checks cannot follow. The child cannot say so itself, so under
//! `arcrt-check` the calls that start programs pass through here, and go on unchanged.

use super::log;
use crate::check::process::images;
use crate::sys::image;
use arcrt_findings::log::{Obstacle, Record};
use libc::{c_char, c_int, pid_t, posix_spawn_file_actions_t, posix_spawnattr_t};
use std::ffi::CStr;

type Strings = *const *const c_char;

unsafe extern "C" {
    static environ: Strings;
}

/// A thread may be cancelled in these, which the `libc` crate's declarations do not allow.
mod through_shell {
    use libc::{FILE, c_char, c_int};

    unsafe extern "C-unwind" {
        pub fn system(command: *const c_char) -> c_int;
        pub fn popen(command: *const c_char, mode: *const c_char) -> *mut FILE;
    }
}

const SHELL: *const c_char = c"/bin/sh".as_ptr();

macro_rules! stand_ins {
    ($(
        $home:ident::$name:ident($($argument:ident: $type:ty),*) -> $result:ty,
            runs $path:ident with $variables:ident;
    )*) => {
        [$({
            unsafe extern "C-unwind" fn $name($($argument: $type),*) -> $result {
                // SAFETY: the caller keeps the contract of the function that this stands in for.
                unsafe {
                    look_at($path, $variables.cast());
                    $home::$name($($argument),*)
                }
            }
            (stringify!($name), $home::$name as *const (), $name as *const ())
        }),*]
    };
}

/// Call once the libraries that the program needs are loaded.
pub fn watch() {
    let own = watch as fn() as usize;
    // A copy that is linked into a program shares its slots, so its stand-ins would call themselves.
    if log::spool().is_none() || !images::is_in_runtime_library(own) {
        return;
    }
    let functions = stand_ins! {
        through_shell::system(command: *const c_char) -> c_int, runs SHELL with environ;
        through_shell::popen(command: *const c_char, mode: *const c_char) -> *mut libc::FILE,
            runs SHELL with environ;
        libc::execv(path: *const c_char, words: Strings) -> c_int, runs path with environ;
        libc::execvp(path: *const c_char, words: Strings) -> c_int, runs path with environ;
        libc::execve(path: *const c_char, words: Strings, variables: Strings) -> c_int,
            runs path with variables;
        libc::execvpe(path: *const c_char, words: Strings, variables: Strings) -> c_int,
            runs path with variables;
        libc::posix_spawn(
            pid: *mut pid_t, path: *const c_char, actions: *const posix_spawn_file_actions_t,
            attributes: *const posix_spawnattr_t, words: *const *mut c_char, variables: *const *mut c_char
        ) -> c_int, runs path with variables;
        libc::posix_spawnp(
            pid: *mut pid_t, path: *const c_char, actions: *const posix_spawn_file_actions_t,
            attributes: *const posix_spawnattr_t, words: *const *mut c_char, variables: *const *mut c_char
        ) -> c_int, runs path with variables;
    };
    image::for_each(|image| {
        for (name, original, stand_in) in functions {
            // An image that holds the original may be a program whose stub serves as the function.
            if !image.contains(own) && !image.contains(original.addr()) {
                // SAFETY: the stand-in has the same signature, and passes the call on.
                unsafe { image.rebind(name, Some(original.addr()), stand_in) };
            }
        }
    });
}

/// It may run after `vfork`, so it takes no lock and allocates nothing.
///
/// # Safety
/// Each argument must be null, or as `execve` takes it.
unsafe fn look_at(path: *const c_char, variables: Strings) {
    if path.is_null() {
        return;
    }
    // SAFETY: `path` is a string, the list ends with null, and zero is a valid `stat`.
    let (child, entries, file) = unsafe {
        let entries = (0..).map_while(move |index| {
            let entry = *variables.as_ref().map(|_| &*variables.add(index))?;
            (!entry.is_null()).then(|| CStr::from_ptr(entry).to_bytes_with_nul())
        });
        let mut file: libc::stat = std::mem::zeroed();
        (CStr::from_ptr(path), entries, (libc::stat(path, &mut file) == 0).then_some(file))
    };
    // A search along PATH tries many files that are not there.
    if file.is_none() && child.to_bytes().contains(&b'/') {
        return;
    }
    let value = |name: &[u8]| entries.clone().find_map(|entry| entry.strip_prefix(name));
    let names_runtime = |list: &[u8]| list.windows(10).any(|part| part == b"libobjc.so");
    let its_log = value(b"ARCRT_CHECK_LOG=").and_then(|path| CStr::from_bytes_with_nul(path).ok());
    let obstacle = if value(b"ARCRT_CHECK=").is_none() || its_log.is_none() {
        Obstacle::NoVariables
    } else if !its_log.is_some_and(log::can_be_opened_as) {
        Obstacle::NoLog
    } else if file.as_ref().is_some_and(changes_identity) {
        Obstacle::SetId
    } else if !value(b"LD_PRELOAD=").is_some_and(names_runtime) {
        Obstacle::NoPreload
    } else {
        return;
    };
    let child = child.to_str().unwrap_or("a program whose name is not UTF-8").into();
    log::append_briefly(Record::OutOfReach { child, obstacle });
}

fn changes_identity(file: &libc::stat) -> bool {
    // SAFETY: neither call has preconditions.
    let (user, group) = unsafe { (libc::getuid(), libc::getgid()) };
    file.st_mode & libc::S_ISUID != 0 && file.st_uid != user
        || file.st_mode & libc::S_ISGID != 0 && file.st_gid != group
}
