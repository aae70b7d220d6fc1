//! Walking the images without the dynamic linker's lock, by the list that it keeps for debuggers.
//!
//! glibc does not free that lock in a child, so one that was forked while any thread held it would
//! wait for ever. An image leaves the list only in `dlclose`, so until then the lock is not needed.

use super::contents::{Image, executable};
use super::visits::VISITS;
use crate::sys::fork::ForkLock;
use crate::sys::kernel::can_read;
use libc::{Elf64_Ehdr, Elf64_Phdr};
use std::ffi::{CStr, c_char, c_int};
use std::ptr::with_exposed_provenance;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;

/// The public part of `struct link_map`, from `<link.h>`.
#[repr(C)]
pub(super) struct LinkMap {
    bias: usize,
    pub name: *const c_char,
    dynamic: usize,
    next: *const LinkMap,
}

/// The start of `struct r_debug`.
#[repr(C)]
struct Debug {
    version: c_int,
    first: *const LinkMap,
}

unsafe extern "C" {
    static _r_debug: Debug;
}

/// SeqCst: a walk enters `VISITS` and then reads it, and `walk_with_lock_again` does the reverse.
static IS_ON: AtomicBool = AtomicBool::new(false);

/// For a new child, or a copy of the process, whose `dlclose` calls [`walk_with_lock_again`] first.
pub fn walk_without_lock() {
    IS_ON.store(true, SeqCst);
}

pub fn walk_with_lock_again() {
    if IS_ON.load(SeqCst) {
        IS_ON.store(false, SeqCst);
        // As a `fork` does, this waits for the walks that are under way.
        VISITS.before_fork();
        // SAFETY: it pairs with the call above.
        unsafe { VISITS.after_fork(false) };
    }
}

/// Absent unless walks are to do without the lock.
pub(super) fn find_map<T>(visit: &mut impl FnMut(&Image) -> Option<T>) -> Option<Option<T>> {
    if !cfg!(feature = "checked") || !IS_ON.load(SeqCst) {
        return None;
    }
    // SAFETY: the list is whole, and no entry is freed while the switch is on.
    let maps = unsafe { std::iter::successors(_r_debug.first.as_ref(), |map| map.next.as_ref()) };
    // SAFETY: they are the list's entries, of which the first is the program's.
    let libraries = maps.skip(1).filter_map(|map| unsafe { image_of(map) });
    let mut images = std::iter::once(executable()).chain(libraries);
    VISITS.during(|| IS_ON.load(SeqCst).then(|| images.find_map(|image| visit(&image))))
}

/// Absent if the `fork` came while it was being unmapped.
///
/// # Safety
/// `map` must be a library's, on the dynamic linker's list.
pub(super) unsafe fn image_of(map: &LinkMap) -> Option<Image<'_>> {
    // SAFETY: a library begins with its file's header, at its bias, and the kernel has just read that.
    unsafe {
        let file = can_read(map.bias).then(|| &*with_exposed_provenance::<Elf64_Ehdr>(map.bias))?;
        let file = Some(file).filter(|file| file.e_ident.starts_with(b"\x7fELF"))?;
        let (start, count) = (map.bias + file.e_phoff as usize, file.e_phnum.into());
        Some(Image {
            path: CStr::from_ptr(map.name),
            bias: map.bias,
            headers: std::slice::from_raw_parts(
                with_exposed_provenance::<Elf64_Phdr>(start),
                count,
            ),
            process_loads: 0,
            process_unloads: 0,
            thread_storage: 0,
        })
    }
}
