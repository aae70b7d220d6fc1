//! Walking the images without the dynamic linker's lock, by the list that it keeps for debuggers.
//!
//! glibc does not free that lock in a child, so one that was forked while any thread held it would
//! wait for ever. But another thread may unload an image at any time, by `dlclose`, `iconv_close` or a
//! `dlopen` that fails. So only two walks can do without: of the images that never go, and in a copy.

use super::contents::{Image, executable};
use crate::sys::kernel::{can_read, is_a_copy};
use libc::{Elf64_Ehdr, Elf64_Phdr};
use once_cell::race::OnceBox;
use std::ffi::{CStr, c_char, c_int};
use std::ptr::with_exposed_provenance;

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

/// # Safety
/// Each entry that is taken must stay on the list for good.
unsafe fn maps() -> impl Iterator<Item = &'static LinkMap> {
    // SAFETY: it only takes an address.
    let mut link = unsafe { &raw const _r_debug.first };
    std::iter::from_fn(move || {
        // SAFETY: the caller's promise. An entry is not looked at until it is asked for.
        let map = unsafe { link.read().as_ref()? };
        link = &raw const map.next;
        Some(map)
    })
}

/// # Safety
/// The first `count` images must stay loaded.
unsafe fn first(count: usize) -> impl Iterator<Item = Image<'static>> {
    // SAFETY: the caller's promise. The first entry is the program's.
    let libraries = unsafe { maps().take(count).skip(1).filter_map(|map| image_of(map)) };
    std::iter::once(executable()).chain(libraries)
}

/// The images that the process started with. The first call must come before any `dlopen`.
pub fn originals() -> impl Iterator<Item = Image<'static>> {
    static COUNT: OnceBox<usize> = OnceBox::new();
    // SAFETY: they come first on the list, and are never unloaded.
    unsafe { first(*COUNT.get_or_init(|| Box::new(maps().count()))) }
}

/// Absent unless this is a copy of the process.
pub(super) fn all_in_a_copy() -> Option<impl Iterator<Item = Image<'static>>> {
    // SAFETY: a copy has one thread, which unloads nothing.
    (cfg!(feature = "checked") && is_a_copy()).then(|| unsafe { first(usize::MAX) })
}

/// Absent if the copy was made while it was being unmapped.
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
            thread_storage: 0,
        })
    }
}
