//! Finds the C++ library. The first one found serves the whole process.
//!
//! Weak references cover one that is linked, statically or not. One that arrives with `dlopen`,
//! even with `RTLD_LOCAL`, is found through an image that uses it. A throw never searches, so it
//! takes none of the dynamic loader's locks.

use super::library::{Entries, Library, Vendor};
use crate::language::exceptions::unwinder::Exception;
use crate::language::loader::files;
use crate::sys::image::Image;
use once_cell::race::OnceBox;
use std::ffi::{CString, c_void};
use std::num::NonZeroUsize;

macro_rules! symbols {
    ($($name:literal,)*) => {
        const NAMES: &[&str] = &[$(concat!($name, "\0")),*];
        // Stable Rust has no weak references.
        std::arch::global_asm!(
            ".pushsection .data.rel.ro.arcrt_linked_cxx_symbols,\"aw\"",
            ".globl arcrt_linked_cxx_symbols",
            ".hidden arcrt_linked_cxx_symbols",
            ".balign 8",
            "arcrt_linked_cxx_symbols:",
            $(concat!(".weak ", $name), concat!(".quad ", $name),)*
            ".popsection",
        );
    };
}

// One that only libc++abi has, then the fields of `library::Entries` in order.
symbols! {
    "__cxa_increment_exception_refcount",
    "__gxx_personality_v0",
    "__cxa_allocate_exception",
    "__cxa_free_exception",
    "__cxa_get_globals",
    "__cxa_begin_catch",
    "__cxa_end_catch",
    "__cxa_rethrow",
    "_ZTVN10__cxxabiv117__class_type_infoE",
    "_ZSt9terminatev",
}

/// The address of each name, or zero.
type Addresses = [usize; NAMES.len()];

unsafe extern "C" {
    safe static arcrt_linked_cxx_symbols: Addresses;
}

static LIBRARY: OnceBox<Library> = OnceBox::new();

pub fn library() -> Option<&'static Library> {
    LIBRARY.get().or_else(|| adopt(arcrt_linked_cxx_symbols))
}

/// Like `library`, but also tries what the image that holds `address` is bound to.
pub fn look_for_library(address: usize) -> Option<&'static Library> {
    library()
        .or_else(|| adopt_from(libc::RTLD_DEFAULT))
        .or_else(|| adopt_from(files::pin(address)?.as_ptr()))
}

/// If `exception` is C++'s, its library may be one that no Objective-C image uses.
pub fn look_for_library_behind(exception: Exception) {
    if &exception.class().to_be_bytes()[4..7] == b"C++" {
        look_for_library(exception.origin());
    }
}

fn adopt_from(scope: *mut c_void) -> Option<&'static Library> {
    // SAFETY: the scope is a valid handle and each name is terminated. `dlerror` drops the message
    // of a miss, which the program would otherwise take for its own.
    let find = |index: usize| unsafe {
        let address = libc::dlsym(scope, NAMES[index].as_ptr().cast());
        libc::dlerror();
        address.expose_provenance()
    };
    files::pin(NonZeroUsize::new(find(1))?.get());
    adopt(std::array::from_fn(find))
}

/// The path of the file that defines one of the names, which was found at `address`. In a program
/// that is not position-independent, that may be the address of the program's own stub for it.
fn home(index: usize, address: usize) -> Option<CString> {
    let name = NAMES[index].trim_end_matches('\0');
    let defines = |file: &Image| file.definition(name).is_some();
    files::find(|file| file.contains(address) && (defines(file) || !file.mentions(name)))
        .or_else(|| files::find(defines))
}

fn adopt(addresses: Addresses) -> Option<&'static Library> {
    let [llvm_only, entries @ ..] = addresses;
    // A program with a static C++ library exports only what the runtime used when it was linked.
    let [required @ .., _terminate] = entries;
    if required.contains(&0) {
        return None;
    }
    Some(LIBRARY.get_or_init(|| {
        // With both libraries loaded, the one that came first supplies the entries.
        let is_llvm = llvm_only != 0 && home(0, llvm_only) == home(1, entries[0]);
        let vendor = if is_llvm { Vendor::Llvm } else { Vendor::Gnu };
        // SAFETY: the addresses are those of the names above, in the order of the fields.
        let entries = unsafe { std::mem::transmute::<[usize; _], Entries>(entries) };
        Box::new(Library::new(vendor, entries))
    }))
}
