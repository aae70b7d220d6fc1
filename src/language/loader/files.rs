//! The files that the dynamic linker has mapped.

use crate::sys::image::{self, Image};
use std::ffi::{CString, c_void};
use std::os::unix::ffi::OsStringExt;
use std::ptr::NonNull;

/// The path of the first file that `is_wanted`. It is empty for the executable.
pub fn find(is_wanted: impl Fn(&Image) -> bool) -> Option<CString> {
    image::find_map(|image| is_wanted(image).then(|| image.path.to_owned()))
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

/// Keeps the library that holds the runtime mapped for good, since the fork and thread-exit handlers
/// and the kernel point into it. The shared runtime is linked that way, but not a plug-in that has
/// `libobjc.a` inside it.
pub fn pin_the_runtime() {
    let address = (pin_the_runtime as *const ()).addr();
    if find(|file| file.contains(address) && file.can_be_closed()).is_some() {
        pin(address);
    }
}
