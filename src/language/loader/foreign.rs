//! Refusing code that was compiled for an ABI which the process cannot use.

use super::files;
use crate::sys::image::{self, Image};
use crate::sys::report::report;
use once_cell::race::OnceBox;

const GCC_SONAME: &str = "libobjc.so.4";

#[derive(Clone, Copy, PartialEq)]
pub enum Abi {
    Clang,
    Gcc,
}

static WITNESS: OnceBox<fn(&str)> = OnceBox::new();

/// Has `witness` told why, if the process is refused.
pub fn on_refusal(witness: fn(&str)) {
    WITNESS.get_or_init(|| Box::new(witness));
}

pub fn is_gccs_runtime(file: &Image) -> bool {
    file.definition("__objc_exec_class").is_some() && file.definition("__objc_load").is_none()
}

/// Gives the process the ABI of the image at `address`, or exits if it has the other. True for the
/// first image.
pub fn claim(abi: Abi, address: usize) -> bool {
    static FIRST: OnceBox<(Abi, usize)> = OnceBox::new();
    let is_first = FIRST.get().is_none() && FIRST.set(Box::new((abi, address))).is_ok();
    match (abi, FIRST.get()) {
        (Abi::Gcc, Some(&(Abi::Clang, first))) => refuse_mixture(address, first),
        (Abi::Clang, Some(&(Abi::Gcc, first))) => refuse_mixture(first, address),
        // If GCC's runtime comes before this one, it gets the modules, and the program's calls too.
        (Abi::Clang, _) if is_first => {
            let first = image::find_map(|file| {
                file.definition("__objc_exec_class").map(|entry| (entry, is_gccs_runtime(file)))
            });
            if let Some((runtime, true)) = first {
                refuse_mixture(runtime, address);
            }
            true
        }
        _ => is_first,
    }
}

fn refuse_mixture(gccs: usize, clangs: usize) -> ! {
    // GCC's runtime announces its own classes first. The file to name is the one that uses it.
    let path = match files::find(|file| file.contains(gccs) && is_gccs_runtime(file)) {
        Some(runtime) => files::find(|file| file.needs(GCC_SONAME)).or(Some(runtime)),
        None => files::find(|file| file.contains(gccs)),
    };
    let (gccs, clangs) = (files::display_name(path), files::name_of_file_at(clangs));
    exit(
        &format!("{gccs} was built for GCC's Objective-C ABI and {clangs} for clang's gnustep-2"),
        "but a process can have only one: build both with the same compiler and Foundation",
    )
}

pub fn stop(file: &str, abi: &str) -> ! {
    exit(
        &format!("{file} was built for {abi} Objective-C ABI"),
        "which arcrt does not support: rebuild it with clang -fobjc-runtime=gnustep-2.0, or run it \
         without arcrt",
    )
}

fn exit(fact: &str, consequence: &str) -> ! {
    if let Some(witness) = WITNESS.get() {
        witness(fact);
    }
    report!("{fact}, {consequence}");
    // SAFETY: `_exit` has no preconditions. The program's exit handlers could not work.
    unsafe { libc::_exit(1) }
}
