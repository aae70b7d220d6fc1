//! Reading the loaded files, and remembering what is at each address.

use super::methods::Methods;
use crate::check::process::images::{self, LoadedFile};
use crate::check::process::settings;
use crate::check::record::stack::function_start;
use crate::class::{methods, registry, selectors};
use crate::sys::fork::Forkable;
use crate::sys::lock::Lock;
use crate::sys::table::{Map, new_map};
use arcrt_findings::Frame;
use arcrt_symbols::{Module, names};
use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::ffi::CString;
use std::path::PathBuf;
use std::sync::Arc;

/// What is at one instruction.
pub struct Place {
    /// Innermost first, and none in the runtime.
    pub frames: Vec<Frame>,
    /// The lines of the suppressions that name one of the frames.
    pub rules: Vec<usize>,
    /// Its file could not be read, which may have been for want of a descriptor.
    is_provisional: bool,
    /// The file that was there, unless that is one which stays. Another may since have taken its place.
    passing_file: Option<LoadedFile>,
}

pub struct Files {
    /// Under their library's path.
    modules: BTreeMap<Option<PathBuf>, Module>,
    places: Map<usize, Arc<Place>>,
}

// SAFETY: a module shares nothing outside itself, and is used only under the lock.
unsafe impl Send for Files {}

impl Forkable for Files {}

pub static FILES: Lock<Files> = Lock::new(Files { modules: BTreeMap::new(), places: new_map() });

fn remembered(addresses: &[usize]) -> Vec<Option<Arc<Place>>> {
    let mut known: Vec<_> = {
        let files = FILES.lock();
        addresses.iter().map(|address| files.places.get(address).cloned()).collect()
    };
    for (place, &address) in known.iter_mut().zip(addresses) {
        place.take_if(|it| {
            it.passing_file.is_some() && it.passing_file != images::containing(address)
        });
    }
    known
}

/// Absent unless each address has been read before.
pub fn recall(addresses: Vec<usize>) -> Option<Vec<Arc<Place>>> {
    remembered(&addresses).into_iter().collect()
}

pub fn read(addresses: Vec<usize>) -> Vec<Arc<Place>> {
    let place = |(known, address): (Option<Arc<Place>>, usize)| {
        known.filter(|place| !place.is_provisional).unwrap_or_else(|| {
            let place = Arc::new(look_up(address));
            FILES.lock().places.insert(address, place.clone());
            place
        })
    };
    remembered(&addresses).into_iter().zip(addresses).map(place).collect()
}

fn look_up(address: usize) -> Place {
    let file = images::containing(address);
    let (frames, is_provisional) = match &file {
        Some(file) => frames_in(file, address),
        None => (vec![Frame { offset: address, ..Frame::default() }], true),
    };
    let rules = settings::get()
        .into_iter()
        .flat_map(|settings| frames.iter().flat_map(|frame| settings.suppressions.naming(frame)));
    let passing_file = file.filter(|_| !images::originals().any(|it| it.contains(address)));
    Place { rules: rules.collect(), frames, is_provisional, passing_file }
}

/// Also returns whether the file could not be read.
fn frames_in(image: &LoadedFile, address: usize) -> (Vec<Frame>, bool) {
    let path = image.library.as_deref().or(images::program());
    let module = path.map(|path| path.to_string_lossy().into_owned());
    let bare = Frame { module, offset: address.wrapping_sub(image.bias), ..Frame::default() };
    if images::is_in_runtime_library(address)
        || bare.is_in(&["libarcrt-base.so", "libarcrt-foundation.so"])
    {
        return (Vec::new(), false);
    }
    let Some(mut frames) = query(image, |module| Some(module.frames(&bare))) else {
        return (vec![bare], true);
    };
    for name in frames.iter_mut().filter_map(|frame| frame.function.as_mut()) {
        *name = names::readable(name, &own_selectors);
    }
    if let Some(unnamed) = frames.last_mut().filter(|frame| frame.function.is_none()) {
        unnamed.function = method_around(address);
    }
    (frames, false)
}

/// For a file that has been stripped of its symbols.
fn method_around(address: usize) -> Option<String> {
    let (function, methods) = (function_start(address + 1)?, Methods::current());
    methods.of(function).first().map(|&method| methods.name(method))
}

/// The name of the global variable at `address`.
pub fn variable(address: usize) -> Option<String> {
    let image = images::containing(address)?;
    query(&image, |module| module.symbol(address.wrapping_sub(image.bias)).map(names::demangled))
}

fn query<T>(image: &LoadedFile, question: impl FnOnce(&Module) -> Option<T>) -> Option<T> {
    let folders = settings::get().map_or(&[][..], |settings| &settings.debug_folders);
    match FILES.lock().modules.entry(image.library.clone()) {
        Entry::Occupied(known) => question(known.get()),
        Entry::Vacant(room) => question(room.insert(Module::open(&image.file()?, folders)?)),
    }
}

/// The names of a class's own instance or class methods.
fn own_selectors(class: &str, of_metaclass: bool) -> Option<Vec<String>> {
    let class = registry::look_up(&CString::new(class).ok()?)?;
    let methods = methods::list(if of_metaclass { class.metaclass() } else { class });
    let names = methods.iter().map(|method| selectors::name(method.selector()));
    Some(names.map(|name| name.to_string_lossy().into()).collect())
}
