//! The calls that an image's constructor makes, and the class that its code may name.

use crate::class::protocol::PROTOCOL_CLASS;
use crate::language::libdispatch;
use crate::language::loader::{self, sections::ObjcSections};
use crate::object::Class;
use crate::{gnustep, startup};

/// Registers the Objective-C contents of one linked image, and runs its `+load` methods.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn __objc_load(image: &'static ObjcSections) {
    startup::start();
    libdispatch::hook_new_images();
    loader::load(image, gnustep::image_loaded);
}

/// What `[Protocol class]` reads. `Object` has no such cell, since it would take the place of that
/// of a library's own `Object`.
#[unsafe(export_name = "._OBJC_REF_CLASS_Protocol")]
static PROTOCOL_REFERENCE: Class = PROTOCOL_CLASS;
