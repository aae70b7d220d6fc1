//! The functions that the checked build stands in for, as the next library defines them. That is
//! the C library, unless the program brings an allocator or preloads something else.

use libc::{FILE, c_char, c_int, c_void, off_t, pid_t, pthread_attr_t, pthread_t};
use libc::{posix_spawn_file_actions_t, posix_spawnattr_t, stack_t};
use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};

pub type Strings = *const *const c_char;
pub type Routine = unsafe extern "C-unwind" fn(*mut c_void) -> *mut c_void;
pub type ForkHandler = Option<unsafe extern "C" fn()>;

macro_rules! functions {
    ($(fn $name:ident($($argument:ident: $type:ty),*) $(-> $result:ty)?;)*) => {
        #[allow(non_camel_case_types)]
        enum Function { $($name),* }

        const NAMES: &[&str] = &[$(concat!(stringify!($name), "\0")),*];

        $(
            /// # Safety
            /// As for the C function.
            #[inline(always)]
            pub unsafe fn $name($($argument: $type),*) $(-> $result)? {
                type Signature = unsafe extern "C-unwind" fn($($type),*) $(-> $result)?;
                // SAFETY: that is the function's signature, and the caller keeps its contract.
                unsafe {
                    let code = address(Function::$name);
                    std::mem::transmute::<*mut c_void, Signature>(code)($($argument),*)
                }
            }
        )*
    };
}

functions! {
    fn malloc(size: usize) -> *mut c_void;
    fn calloc(count: usize, size: usize) -> *mut c_void;
    fn realloc(block: *mut c_void, size: usize) -> *mut c_void;
    fn free(block: *mut c_void);
    fn posix_memalign(block: *mut *mut c_void, alignment: usize, size: usize) -> c_int;
    fn malloc_usable_size(block: *mut c_void) -> usize;
    fn malloc_trim(spare: usize) -> c_int;
    fn mallopt(option: c_int, value: c_int) -> c_int;
    fn mallinfo() -> libc::mallinfo;
    fn mallinfo2() -> libc::mallinfo2;
    fn malloc_stats();
    fn malloc_info(options: c_int, stream: *mut FILE) -> c_int;

    fn mmap(start: *mut c_void, size: usize, access: c_int, kind: c_int, file: c_int, offset: off_t) -> *mut c_void;
    fn mremap(start: *mut c_void, size: usize, new_size: usize, flags: c_int, to: *mut c_void) -> *mut c_void;
    fn munmap(start: *mut c_void, size: usize) -> c_int;
    fn madvise(start: *mut c_void, size: usize, advice: c_int) -> c_int;
    fn sbrk(change: isize) -> *mut c_void;
    fn shmat(id: c_int, start: *const c_void, flags: c_int) -> *mut c_void;

    fn pthread_create(thread: *mut pthread_t, attributes: *const pthread_attr_t, routine: Routine, argument: *mut c_void) -> c_int;
    fn pthread_join(thread: pthread_t, result: *mut *mut c_void) -> c_int;
    fn pthread_exit(result: *mut c_void) -> !;
    fn thrd_create(thread: *mut pthread_t, routine: Routine, argument: *mut c_void) -> c_int;
    fn __register_atfork(before: ForkHandler, parent: ForkHandler, child: ForkHandler, owner: *mut c_void) -> c_int;

    fn sigaction(signal: c_int, new: *const libc::sigaction, old: *mut libc::sigaction) -> c_int;
    fn siginterrupt(signal: c_int, interrupts: c_int) -> c_int;
    fn sigaltstack(new: *const stack_t, old: *mut stack_t) -> c_int;

    fn dup2(from: c_int, to: c_int) -> c_int;
    fn dup3(from: c_int, to: c_int, flags: c_int) -> c_int;
    fn freopen(path: *const c_char, mode: *const c_char, stream: *mut FILE) -> *mut FILE;

    fn execve(path: *const c_char, words: Strings, variables: Strings) -> c_int;
    fn execvpe(name: *const c_char, words: Strings, variables: Strings) -> c_int;
    fn execveat(folder: c_int, path: *const c_char, words: Strings, variables: Strings, flags: c_int) -> c_int;
    fn fexecve(file: c_int, words: Strings, variables: Strings) -> c_int;
    fn posix_spawn(
        child: *mut pid_t, path: *const c_char, actions: *const posix_spawn_file_actions_t,
        attributes: *const posix_spawnattr_t, words: Strings, variables: Strings
    ) -> c_int;
    fn posix_spawnp(
        child: *mut pid_t, name: *const c_char, actions: *const posix_spawn_file_actions_t,
        attributes: *const posix_spawnattr_t, words: Strings, variables: Strings
    ) -> c_int;
    fn system(command: *const c_char) -> c_int;
    fn popen(command: *const c_char, mode: *const c_char) -> *mut FILE;
}

/// Relaxed: every thread finds the same addresses, of code that is already mapped.
static ADDRESSES: [AtomicPtr<c_void>; NAMES.len()] =
    [const { AtomicPtr::new(std::ptr::null_mut()) }; _];

#[inline(always)]
fn address(function: Function) -> *mut c_void {
    let known = &ADDRESSES[function as usize];
    if known.load(Relaxed).is_null() {
        find_all();
    }
    known.load(Relaxed)
}

/// All at once and early, since `dlsym` takes a lock and clears what `dlerror` would say. It
/// allocates nothing when it succeeds.
#[cold]
pub fn find_all() {
    for (name, known) in NAMES.iter().zip(&ADDRESSES) {
        if known.load(Relaxed).is_null() {
            // Before glibc 2.36, `dlsym` gives the oldest version, which only these differ in.
            let has_versions = cfg!(target_arch = "x86_64") && name.starts_with("posix_spawn");
            // SAFETY: the strings are terminated.
            let code = unsafe {
                match has_versions {
                    true => {
                        libc::dlvsym(libc::RTLD_NEXT, name.as_ptr().cast(), c"GLIBC_2.15".as_ptr())
                    }
                    false => libc::dlsym(libc::RTLD_NEXT, name.as_ptr().cast()),
                }
            };
            known.store(code, Relaxed);
        }
    }
}

pub fn allocator_functions() -> [usize; 6] {
    use Function::*;
    [malloc, calloc, realloc, free, posix_memalign, malloc_usable_size].map(|it| address(it).addr())
}

pub fn mapping_functions() -> [usize; 6] {
    use Function::*;
    [mmap, mremap, munmap, madvise, sbrk, shmat].map(|it| address(it).addr())
}

/// An address in the library that has the allocator.
pub fn allocator() -> usize {
    address(Function::malloc).addr()
}
