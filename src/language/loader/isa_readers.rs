//! Old code that takes its own `isa` ivar for a class, as in `[isa alloc]`.
//!
//! It reads the ivar's offset from a variable of the root class, and so has a relocation for that
//! variable. The classes that its image defines or extends get raw isas, and no others do.

use crate::class::flags;
use crate::object::{Class, ClassFlags};
use crate::sys::image;
use std::ops::Range;

struct Reader {
    segments: Vec<Range<usize>>,
    /// The name of the root class whose `isa` it reads.
    root: Vec<u8>,
}

static READERS: boxcar::Vec<Reader> = boxcar::Vec::new();

/// Looks at the image that holds `address`.
pub(super) fn note_image(address: usize) {
    image::find_map(|image| {
        if !image.contains(address) {
            return None;
        }
        for variable in image.linked_variables(b"__objc_ivar_offset_") {
            if let Some(root) = variable.strip_suffix(b".isa.#") {
                READERS.push(Reader { segments: image.segments().collect(), root: root.to_vec() });
            }
        }
        Some(())
    });
}

/// For a class that gets methods from the image that holds `address`.
pub(super) fn adapt(class: Class, address: usize) {
    if READERS.is_empty() {
        return;
    }
    for (_, reader) in &READERS {
        if reader.segments.iter().any(|segment| segment.contains(&address))
            && class.ancestry().any(|ancestor| ancestor.name().to_bytes() == reader.root)
        {
            flags::add_to_subclasses(class, ClassFlags::RAW_ISA);
        }
    }
}
