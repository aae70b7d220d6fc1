//! From addresses to functions, files and lines.

pub mod images;
mod names;

pub use arcrt_findings::Frame;

use super::introspect;
use super::stack::Stack;
use crate::sys::fork::Forkable;
use crate::sys::lock::Lock;
use addr2line::Loader;
use images::Image;
use std::collections::BTreeMap;
use std::path::PathBuf;

/// The files read so far, under their library's path. An unreadable one is tried only once.
pub struct Files(BTreeMap<Option<PathBuf>, Option<Loader>>);

// SAFETY: a loader shares nothing outside itself, and is used only under the lock.
unsafe impl Send for Files {}

impl Forkable for Files {}

pub static FILES: Lock<Files> = Lock::new(Files(BTreeMap::new()));

/// Innermost first, without the runtime's frames or those that started the thread.
pub fn frames(stack: Stack) -> Vec<Frame> {
    let calls = stack.return_addresses();
    let mut frames: Vec<_> = calls.iter().flat_map(|address| describe(address - 1)).collect();
    if let Some(main) = frames.iter().position(|frame| frame.function.as_deref() == Some("main")) {
        frames.truncate(main + 1);
    }
    let is_start_up = |frame: &mut Frame| {
        frame.is_in(&["libc.so", "ld-linux"]) || frame.function.as_deref() == Some("_start")
    };
    while frames.pop_if(is_start_up).is_some() {}
    frames
}

/// Where a stack's call is in the user's own code.
pub fn site(stack: Stack) -> Option<Frame> {
    Frame::site(&frames(stack)).cloned()
}

/// The functions at an instruction: several if some were inlined, and none in the runtime.
pub fn describe(address: usize) -> Vec<Frame> {
    let Some(image) = images::containing(address) else {
        return vec![Frame { offset: address, ..Frame::default() }];
    };
    let path = image.library.clone().or_else(images::program);
    let module = path.map(|path| path.to_string_lossy().into_owned());
    let bare = Frame { module, offset: address.wrapping_sub(image.bias), ..Frame::default() };
    let mut frames = read(&image, |file| Some(look_up(file, &bare))).unwrap_or(vec![bare]);
    if frames.last().is_some_and(|outermost| is_runtime(outermost, &image)) {
        return Vec::new();
    }
    for name in frames.iter_mut().filter_map(|frame| frame.function.as_mut()) {
        *name = names::readable(name, &introspect::selectors);
    }
    frames
}

/// Whether `address` is the runtime's code, where that is linked into the program.
pub fn is_linked_runtime(address: usize) -> bool {
    images::runtime().is_some_and(|own| own.library.is_none()) && describe(address).is_empty()
}

/// The name of the global variable at `address`.
pub fn variable(address: usize) -> Option<String> {
    let image = images::containing(address)?;
    let offset = address.wrapping_sub(image.bias) as u64;
    read(&image, |file| file.find_symbol(offset).map(names::demangled))
}

fn read<T>(image: &Image, query: impl FnOnce(&Loader) -> Option<T>) -> Option<T> {
    let load = || Loader::new(image.file()?).ok();
    let mut files = FILES.lock();
    query(files.0.entry(image.library.clone()).or_insert_with(load).as_ref()?)
}

fn look_up(file: &Loader, bare: &Frame) -> Vec<Frame> {
    let mut frames = Vec::new();
    if let Ok(mut inlined) = file.find_frames(bare.offset as u64) {
        while let Ok(Some(found)) = inlined.next() {
            let location = found.location.as_ref();
            frames.push(Frame {
                function: found
                    .function
                    .as_ref()
                    .and_then(|name| Some(name.raw_name().ok()?.into())),
                file: location.and_then(|location| location.file).map(Into::into),
                line: location.and_then(|location| location.line),
                ..bare.clone()
            });
        }
    }
    let mut outermost = frames.pop().unwrap_or_else(|| bare.clone());
    let symbol = || file.find_symbol(bare.offset as u64).map(Into::into);
    outermost.function = outermost.function.or_else(symbol);
    frames.push(outermost);
    frames
}

/// `frame` still has its symbol for a name.
fn is_runtime(frame: &Frame, image: &Image) -> bool {
    const EXPORTS: [&str; 6] = ["objc_", "_objc_", "object_", "class_", "_Block_", "arcrt_"];
    let symbol = frame.function.as_deref().unwrap_or_default();
    let is_rust = symbol.starts_with("_R") || symbol.starts_with("_ZN") && symbol.contains("17h");
    let is_ours = match &frame.file {
        Some(file) => file.ends_with(".rs"),
        None => is_rust || EXPORTS.iter().any(|prefix| symbol.starts_with(prefix)),
    };
    frame.is_in(&["libarcrt-base.so"])
        || is_ours && images::runtime().is_some_and(|own| own.bias == image.bias)
}
