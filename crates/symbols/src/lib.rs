//! From an offset in a program or library to functions, files and lines. The runtime asks as it
//! reports, and `arcrt-check` asks afterwards for a process that could not read its own files.
#![forbid(unsafe_code)]

pub mod code;
mod debug_files;
pub mod names;

pub use debug_files::folders;

use addr2line::Loader;
use arcrt_findings::Frame;
use std::path::{Path, PathBuf};

/// The symbols and debug information of one program or library.
pub struct Module(Loader);

impl Module {
    /// `folders` are where separate debug files are installed.
    pub fn open(path: &Path, folders: &[PathBuf]) -> Option<Self> {
        let separate = debug_files::separate(path, folders);
        let load =
            |file: &Path| Loader::new_with_sup(file, debug_files::shared(file, folders)).ok();
        separate.as_deref().and_then(load).or_else(|| load(path)).map(Self)
    }

    /// The functions at the offset of `bare`, innermost first: several if some were inlined. They
    /// have their symbols for names; see [`names::readable`].
    pub fn frames(&self, bare: &Frame) -> Vec<Frame> {
        let mut frames = Vec::new();
        if let Ok(mut inlined) = self.0.find_frames(bare.offset as u64) {
            while let Ok(Some(found)) = inlined.next() {
                let (name, location) = (found.function.as_ref(), found.location.as_ref());
                frames.push(Frame {
                    function: name.and_then(|name| Some(name.raw_name().ok()?.into())),
                    file: location.and_then(|location| location.file).map(Into::into),
                    line: location.and_then(|location| location.line),
                    ..bare.clone()
                });
            }
        }
        let mut outermost = frames.pop().unwrap_or_else(|| bare.clone());
        outermost.function =
            outermost.function.or_else(|| self.symbol(bare.offset).map(Into::into));
        frames.push(outermost);
        frames
    }

    pub fn symbol(&self, offset: usize) -> Option<&str> {
        self.0.find_symbol(offset as u64)
    }
}

/// How many of a stack's frames, innermost first, come before those that started the thread.
pub fn without_start_up<'a>(frames: impl Iterator<Item = &'a Frame>) -> usize {
    let mut length = 0;
    for (frame, position) in frames.zip(1..) {
        match frame.function.as_deref() {
            Some("main") => return position,
            Some("_start") => {}
            _ if frame.is_in(&["libc.so", "ld-linux"]) => {}
            _ => length = position,
        }
    }
    length
}
