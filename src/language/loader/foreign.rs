//! Refusing code that was compiled for another Objective-C ABI.

use super::files;
use crate::sys::report::report;
use once_cell::race::OnceBox;

const GCC_SONAME: &str = "libobjc.so.4";
/// The module version of GCC's ABI. Those of gnustep-1.x are higher.
const GCC_VERSION: usize = 8;

static WITNESS: OnceBox<fn(&str)> = OnceBox::new();

/// Has `witness` told why, if the process is refused.
pub fn on_refusal(witness: fn(&str)) {
    WITNESS.get_or_init(|| Box::new(witness));
}

/// Names the file that holds `module`, and exits.
pub fn refuse(module: &usize) -> ! {
    let mut path = files::find(|file| file.contains(std::ptr::from_ref(module).addr()));
    // GCC's runtime announces its own classes first. The file to rebuild is the one that uses it.
    let is_gcc_runtime = |path: &std::ffi::CString| {
        let name = path.to_bytes().rsplit(|&byte| byte == b'/').next();
        name.is_some_and(|name| name.starts_with(GCC_SONAME.as_bytes()))
    };
    if path.as_ref().is_some_and(is_gcc_runtime) {
        path = files::find(|file| file.needs(GCC_SONAME)).or(path);
    }
    let abi = if *module <= GCC_VERSION { "GCC's" } else { "the gnustep-1.x" };
    stop(&files::display_name(path), abi)
}

pub fn stop(file: &str, abi: &str) -> ! {
    WITNESS
        .get()
        .inspect(|witness| witness(&format!("{file} was built for {abi} Objective-C ABI")));
    report!(
        "{file} was built for {abi} Objective-C ABI, which arcrt does not support: rebuild it with \
         clang -fobjc-runtime=gnustep-2.0, or run it without arcrt"
    );
    // SAFETY: `_exit` has no preconditions. The program's exit handlers could not work.
    unsafe { libc::_exit(1) }
}
