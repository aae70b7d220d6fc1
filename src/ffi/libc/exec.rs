//! The calls that start a program. Each goes on unchanged, after a look at whether the checks can follow.

use crate::check::process::children::{self, Environment, PathBuffer};
use crate::check::process::next::{self, Strings};
use crate::check::report::log;
use crate::ffi::text;
use libc::{FILE, c_char, c_int, pid_t, posix_spawn_file_actions_t as Actions, posix_spawnattr_t};
use std::ffi::CStr;

unsafe extern "C" {
    static environ: Strings;
}

const SHELL: *const c_char = c"/bin/sh".as_ptr();

#[derive(Clone, Copy)]
enum Lookup {
    From(c_int),
    AlongPath,
}

const HERE: Lookup = Lookup::From(libc::AT_FDCWD);

/// # Safety
/// Each argument must be null, or as `execve` takes it.
#[inline(never)]
unsafe fn look_at(name: *const c_char, lookup: Lookup, variables: Strings) {
    // SAFETY: the caller's promise, and `errno` is this thread's own.
    unsafe {
        let (errno, mut buffer): (_, PathBuffer) = (*libc::__errno_location(), [0; _]);
        let path = text(name).filter(|_| log::is_heard()).and_then(|name: &CStr| match lookup {
            Lookup::From(folder) => children::path_from(folder, name, &mut buffer),
            Lookup::AlongPath => children::find_on_path(name, &mut buffer),
        });
        if let Some(path) = path {
            log::note_child(path, Environment::new(variables));
        }
        *libc::__errno_location() = errno;
    }
}

/// # Safety
/// For this and the next two, as for `execve`.
unsafe fn run(name: *const c_char, lookup: Lookup, words: Strings, variables: Strings) -> c_int {
    // SAFETY: the caller's promise.
    unsafe {
        look_at(name, lookup, variables);
        match lookup {
            Lookup::From(_) => next::execve(name, words, variables),
            Lookup::AlongPath => next::execvpe(name, words, variables),
        }
    }
}

unsafe extern "C" fn run_file(path: *const c_char, words: Strings) -> c_int {
    // SAFETY: the caller's promise.
    unsafe { run(path, HERE, words, environ) }
}

unsafe extern "C" fn run_from_path(name: *const c_char, words: Strings) -> c_int {
    // SAFETY: the caller's promise.
    unsafe { run(name, Lookup::AlongPath, words, environ) }
}

super::stand_ins! {
    fn execve(path: *const c_char, words: Strings, variables: Strings) -> c_int {
        run(path, HERE, words, variables)
    }

    fn execv(path: *const c_char, words: Strings) -> c_int {
        run_file(path, words)
    }

    fn execvpe(name: *const c_char, words: Strings, variables: Strings) -> c_int {
        run(name, Lookup::AlongPath, words, variables)
    }

    fn execvp(name: *const c_char, words: Strings) -> c_int {
        run_from_path(name, words)
    }

    fn execveat(folder: c_int, path: *const c_char, words: Strings, variables: Strings, flags: c_int) -> c_int {
        look_at(path, Lookup::From(folder), variables);
        next::execveat(folder, path, words, variables, flags)
    }

    fn fexecve(file: c_int, words: Strings, variables: Strings) -> c_int {
        look_at(c"".as_ptr(), Lookup::From(file), variables);
        next::fexecve(file, words, variables)
    }

    fn posix_spawn(
        child: *mut pid_t, path: *const c_char, actions: *const Actions,
        attributes: *const posix_spawnattr_t, words: Strings, variables: Strings
    ) -> c_int {
        look_at(path, HERE, variables);
        next::posix_spawn(child, path, actions, attributes, words, variables)
    }

    fn posix_spawnp(
        child: *mut pid_t, name: *const c_char, actions: *const Actions,
        attributes: *const posix_spawnattr_t, words: Strings, variables: Strings
    ) -> c_int {
        look_at(name, Lookup::AlongPath, variables);
        next::posix_spawnp(child, name, actions, attributes, words, variables)
    }

    fn system(command: *const c_char) -> c_int {
        look_at(SHELL, HERE, environ);
        next::system(command)
    }

    fn popen(command: *const c_char, mode: *const c_char) -> *mut FILE {
        look_at(SHELL, HERE, environ);
        next::popen(command, mode)
    }
}

/// Defines a variadic function that calls `$target` with its first argument, and the rest as an array.
/// It stores those that came in registers just below those that came on the stack.
macro_rules! with_array {
    ($name:ident, $target:ident) => {
        #[unsafe(no_mangle)]
        #[unsafe(naked)]
        unsafe extern "C" fn $name() {
            #[cfg(target_arch = "x86_64")]
            std::arch::naked_asm!(
                ".cfi_startproc",
                "mov rax, [rsp]", "mov [rsp], r9", "push r8", "push rcx", "push rdx", "push rsi",
                "mov rsi, rsp", "push rax",
                ".cfi_def_cfa_offset 48", ".cfi_offset rip, -48",
                "call {target}",
                "pop rcx", "add rsp, 32", "mov [rsp], rcx", "ret",
                ".cfi_endproc",
                target = sym $target,
            );
            #[cfg(target_arch = "aarch64")]
            std::arch::naked_asm!(
                ".cfi_startproc",
                "stp x30, x1, [sp, -64]!", "stp x2, x3, [sp, 16]", "stp x4, x5, [sp, 32]", "stp x6, x7, [sp, 48]",
                ".cfi_def_cfa_offset 64", ".cfi_offset x30, -64",
                "add x1, sp, 8",
                "bl {target}",
                "ldr x30, [sp], 64", "ret",
                ".cfi_endproc",
                target = sym $target,
            );
        }
    };
}

with_array!(execl, run_file);
with_array!(execlp, run_from_path);
with_array!(execle, with_variables_after_words);

unsafe extern "C" fn with_variables_after_words(path: *const c_char, words: Strings) -> c_int {
    // SAFETY: `execle` takes words up to a null, and then the variables.
    unsafe {
        let count = (0..).take_while(|&index| !words.add(index).read().is_null()).count();
        run(path, HERE, words, words.add(count + 1).cast::<Strings>().read())
    }
}
