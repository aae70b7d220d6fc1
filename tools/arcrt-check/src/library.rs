//! Finding the checked runtime beside this program, in the build tree or under an installation's prefix.

use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

const FILE_NAME: &str = "libobjc.so.4.6";

/// Relative to this program's folder. A packager whose libraries go elsewhere sets the variable.
const FOLDERS: [Option<&str>; 3] =
    [option_env!("ARCRT_LIBRARY_DIR"), Some("../lib/arcrt"), Some("../lib")];

fn find() -> Result<PathBuf, String> {
    let own = std::env::current_exe().map_err(|error| format!("cannot find myself: {error}"))?;
    let candidates = FOLDERS
        .into_iter()
        .flatten()
        .map(|folder| own.with_file_name(folder).join("checked").join(FILE_NAME));
    candidates.clone().find_map(|path| path.canonicalize().ok()).ok_or_else(|| {
        let tried: Vec<_> = candidates.map(|path| path.display().to_string()).collect();
        format!("cannot find the checked runtime: there is no {}", tried.join(" or "))
    })
}

/// The value of `LD_PRELOAD`: the checked runtime, whose `malloc` must come first, and then what it
/// holds already but for any other libobjc.
pub fn preload_list(scratch: &Path) -> Result<OsString, String> {
    let is_separator = |byte: &u8| b" :".contains(byte);
    let is_expressible = |path: &Path| !path.as_os_str().as_bytes().iter().any(is_separator);
    let mut library = find()?;
    if !is_expressible(&library) {
        let link = scratch.join(FILE_NAME);
        if !is_expressible(&link) || std::os::unix::fs::symlink(&library, &link).is_err() {
            let path = library.display();
            return Err(format!("LD_PRELOAD cannot name {path}, which has a space or a colon"));
        }
        library = link;
    }
    let inherited = std::env::var_os("LD_PRELOAD").unwrap_or_default();
    let others = inherited.as_bytes().split(is_separator).filter(|entry| {
        let name = entry.rsplit(|&byte| byte == b'/').next().unwrap_or_default();
        !name.is_empty() && !name.starts_with(b"libobjc.so")
    });
    let list: Vec<_> = [library.as_os_str().as_bytes()].into_iter().chain(others).collect();
    Ok(std::ffi::OsStr::from_bytes(&list.join(&b':')).into())
}
