//! Walking the images without the dynamic linker's lock, by the list that it keeps for debuggers.
//!
//! A copy of the process may have inherited that lock taken. No other walk of the list can do without
//! it, since another thread may unload an image by `dlclose`, `iconv_close` or a `dlopen` that fails.

use super::contents::{Image, executable};
use crate::sys::kernel::{can_read, is_a_copy};
use libc::{Elf64_Ehdr, Elf64_Phdr};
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

/// Absent unless this is a copy of the process.
pub(super) fn all_in_a_copy() -> Option<impl Iterator<Item = Image<'static>>> {
    // SAFETY: a copy has one thread, which unloads nothing. The first entry is the program's.
    (cfg!(feature = "checked") && is_a_copy()).then(|| unsafe {
        let maps = std::iter::successors(_r_debug.first.as_ref(), |map| map.next.as_ref());
        std::iter::once(executable()).chain(maps.skip(1).filter_map(|map| image_of(map)))
    })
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
