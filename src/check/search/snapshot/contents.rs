//! The start of each string and data object. This runs in a copy of the process, and calls only the
//! methods of concrete classes that are known to do no more than read a buffer.

use crate::check::record::records;
use crate::class::{lookup, selectors};
use crate::object::{Class, Object};
use arcrt_heap_graph::{Graph, Name, NodeId, NodeKind};
use std::collections::{BTreeMap, HashMap};
use std::ffi::{CStr, c_void};
use std::fmt::Write;

const MOST_CHARACTERS: usize = 200;
const MOST_BYTES: usize = 64;

/// libarcrt-foundation's and GNUstep Base's. They are private, so their subclasses are theirs too.
const STRINGS: [&str; 4] = ["NSImmutableString", "GSCString", "GSUnicodeString", "GSMutableString"];
const DATA: [&str; 2] = ["NSDataStatic", "NSMutableDataMalloc"];

type Reader = fn(Object) -> Option<String>;

pub fn read(graph: &mut Graph) -> BTreeMap<NodeId, Name> {
    let (ids, mut readers) = (graph.ids(), HashMap::new());
    let contents = |id| {
        let node =
            Some(graph.node(id)).filter(|it| it.kind == NodeKind::Object && it.retain_count > 0)?;
        let object = records::at(node.address as usize, |object, _| object)?;
        let reader =
            (*readers.entry(node.name).or_insert_with(|| reader_for(object.class().visible())))?;
        Some((id, graph.names.intern(&reader(object)?)))
    };
    ids.filter_map(contents).collect()
}

fn reader_for(class: Class) -> Option<Reader> {
    let descends_from =
        |names: &[&str]| class.ancestry().any(|it| names.contains(&&*it.to_string()));
    // A subclass of a public class may be the program's, whose methods must not be called here.
    match &*class.to_string() {
        "NSMutableString" => Some(text),
        "NSData" | "NSMutableData" => Some(bytes),
        _ if descends_from(&STRINGS) => Some(text),
        _ if descends_from(&DATA) => Some(bytes),
        _ => None,
    }
}

/// # Safety
/// The method must take one integer or nothing, and return a `T`.
unsafe fn call<T>(object: Object, name: &CStr, argument: usize) -> Option<T> {
    type Method<T> = unsafe extern "C-unwind" fn(Object, crate::object::Sel, usize) -> T;
    let selector = selectors::register(name, None);
    let method = lookup::find(object.class(), selector)?.imp() as *const c_void;
    // SAFETY: the caller's promise. An argument that the method does not take is ignored.
    Some(unsafe {
        std::mem::transmute::<*const c_void, Method<T>>(method)(object, selector, argument)
    })
}

fn ellipsis(length: usize, most: usize) -> &'static str {
    if length > most { "…" } else { "" }
}

fn text(string: Object) -> Option<String> {
    // SAFETY: these are `NSString`'s methods, and each index is below the length.
    let (length, units) = unsafe {
        let length: usize = call(string, c"length", 0)?;
        let indexes = 0..length.min(MOST_CHARACTERS);
        (
            length,
            indexes
                .map(|index| call(string, c"characterAtIndex:", index))
                .collect::<Option<Vec<u16>>>()?,
        )
    };
    Some(String::from_utf16_lossy(&units) + ellipsis(length, MOST_CHARACTERS))
}

fn bytes(data: Object) -> Option<String> {
    // SAFETY: these are `NSData`'s methods, and it has as many bytes as its length says.
    let (length, start) = unsafe {
        let length: usize = call(data, c"length", 0)?;
        let bytes = call::<*const u8>(data, c"bytes", 0).filter(|bytes| !bytes.is_null())?;
        (length, std::slice::from_raw_parts(bytes, length.min(MOST_BYTES)))
    };
    let mut digits = String::new();
    start.iter().for_each(|byte| _ = write!(digits, "{byte:02x}"));
    Some(digits + ellipsis(length, MOST_BYTES))
}
