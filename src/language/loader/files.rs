//! The files that the dynamic linker has mapped.

use libc::{Elf64_Phdr, dl_phdr_info};
use std::ffi::{CStr, CString, c_int, c_void};
use std::os::unix::ffi::OsStringExt;
use std::ptr::NonNull;

pub struct File<'a>(&'a dl_phdr_info);

impl File<'_> {
    /// Empty for the executable.
    fn path(&self) -> &CStr {
        // SAFETY: glibc gives every file a terminated name.
        unsafe { CStr::from_ptr(self.0.dlpi_name) }
    }

    fn segments(&self, kind: u32) -> impl Iterator<Item = std::ops::Range<usize>> {
        // SAFETY: glibc gives the address and the number of the program headers.
        let headers: &[Elf64_Phdr] =
            unsafe { std::slice::from_raw_parts(self.0.dlpi_phdr, self.0.dlpi_phnum.into()) };
        headers.iter().filter(move |header| header.p_type == kind).map(|header| {
            let start = self.0.dlpi_addr.wrapping_add(header.p_vaddr) as usize;
            start..start + header.p_memsz as usize
        })
    }

    pub fn contains(&self, address: usize) -> bool {
        self.segments(libc::PT_LOAD).any(|segment| segment.contains(&address))
    }

    /// Whether it was linked against the library with this soname.
    pub fn needs(&self, soname: &CStr) -> bool {
        const DT_NEEDED: usize = 1;
        const DT_STRTAB: usize = 5;
        let Some(dynamic) = self.segments(libc::PT_DYNAMIC).next() else { return false };
        let start = std::ptr::with_exposed_provenance::<[usize; 2]>(dynamic.start);
        // SAFETY: the segment is mapped, and holds pairs of a tag and a value.
        let entries = unsafe { std::slice::from_raw_parts(start, dynamic.len() / 16) };
        let values =
            |tag| entries.iter().filter(move |entry| entry[0] == tag).map(|entry| entry[1]);
        let Some(mut strings) = values(DT_STRTAB).next() else { return false };
        // glibc relocates the entry only where the segment is writable.
        if !self.contains(strings) {
            strings += self.0.dlpi_addr as usize;
        }
        values(DT_NEEDED).any(|offset| {
            // SAFETY: the value is the offset of a string in the string table.
            soname == unsafe { CStr::from_ptr(std::ptr::with_exposed_provenance(strings + offset)) }
        })
    }
}

/// The path of the first file that `is_wanted`. It is empty for the executable.
pub fn find(is_wanted: impl Fn(&File) -> bool) -> Option<CString> {
    type Search<'a> = (&'a dyn Fn(&File) -> bool, Option<CString>);
    unsafe extern "C" fn visit(info: *mut dl_phdr_info, _: usize, search: *mut c_void) -> c_int {
        // SAFETY: glibc passes a valid description, and the pointer that `find` gave it.
        let (file, (is_wanted, found)) = unsafe { (File(&*info), &mut *search.cast::<Search>()) };
        *found = is_wanted(&file).then(|| file.path().to_owned());
        found.is_some().into()
    }
    let mut search: Search = (&is_wanted, None);
    // SAFETY: `visit` expects this type, and the search outlives the call.
    unsafe { libc::dl_iterate_phdr(Some(visit), (&raw mut search).cast()) };
    search.1
}

/// How a report names a file that [`find`] found.
pub fn display_name(path: Option<CString>) -> String {
    match path {
        Some(path) if !path.is_empty() => path.to_string_lossy().into_owned(),
        Some(_) => {
            std::env::current_exe().map_or("the program".into(), |path| path.display().to_string())
        }
        None => "code in no file".into(),
    }
}

pub fn name_of_file_at(address: usize) -> String {
    display_name(find(|file| file.contains(address)))
}

/// Empty if there is no file there, or it is the executable and `/proc` is missing.
pub fn path_of_file_at(address: usize) -> CString {
    let executable =
        || CString::new(std::env::current_exe().ok()?.into_os_string().into_vec()).ok();
    let path = find(|file| file.contains(address));
    path.and_then(|path| if path.is_empty() { executable() } else { Some(path) })
        .unwrap_or_default()
}

/// Keeps the library at `address` mapped for good. The runtime points into it, and `dlclose` would
/// give no notice. Returns its handle, which the executable does not have.
pub fn pin(address: usize) -> Option<NonNull<c_void>> {
    let path = find(|file| file.contains(address)).filter(|path| !path.is_empty())?;
    let flags = libc::RTLD_LAZY | libc::RTLD_NOLOAD | libc::RTLD_NODELETE;
    // SAFETY: the path is terminated, and `RTLD_NOLOAD` maps nothing new.
    NonNull::new(unsafe { libc::dlopen(path.as_ptr(), flags) })
}
